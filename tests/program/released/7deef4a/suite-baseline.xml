<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="6" failures="0" errors="0" time="0.000">
  <testsuite name="plain" tests="3" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:16">
    <properties>
      <property name="p50_ms" value="0.001122"/>
      <property name="memory_bytes" value="40960.0"/>
    </properties>
    <testcase classname="plain" name="runs" time="0.000"></testcase>
    <testcase classname="plain" name="--max-p50 1.00 s" time="0.000"><system-out>p50 is 1.12 us</system-out></testcase>
    <testcase classname="plain" name="--fail-if-slower 300%" time="0.000"><system-out>it is 0.6% slower than the baseline</system-out></testcase>
    <system-out>At x [1, 64], p50 is 1.12 us and p99 1.23 us over 18 inferences on cpu, and the model needs under 0.1 MiB.
warning: Too few samples for p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
  <testsuite name="answers" tests="3" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:16">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001072"/>
      <property name="exact.onnx: p99_ms" value="0.001702"/>
      <property name="exact.onnx: memory_bytes" value="45056.0"/>
      <property name="exact.onnx: score" value="0.8316831683168316"/>
      <property name="coarse.onnx: p50_ms" value="0.001061"/>
      <property name="coarse.onnx: p99_ms" value="0.001302"/>
      <property name="coarse.onnx: memory_bytes" value="45056.0"/>
      <property name="coarse.onnx: score" value="0.7128712871287128"/>
      <property name="coarse.onnx: top_1_agreement" value="0.7425742574257426"/>
    </properties>
    <testcase classname="answers" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="answers" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="answers" name="--min-agreement 50%: coarse.onnx" time="0.000"><system-out>'coarse.onnx' agrees on 74.3% of the answers in 'logits' (95% interval 65.0% to 81.8%)</system-out></testcase>
    <system-out>On 101 labelled samples, 'coarse.onnx' takes about 0.99 times as long as 'exact.onnx', and gets 71.3% right against 83.2%: a drop of 11.9 points (95% interval 2.5 to 21.6).
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
