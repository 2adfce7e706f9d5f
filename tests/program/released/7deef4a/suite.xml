<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="12" failures="0" errors="1" time="0.001">
  <testsuite name="plain" tests="3" failures="0" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:15">
    <properties>
      <property name="p50_ms" value="0.001122"/>
      <property name="memory_bytes" value="45056.0"/>
    </properties>
    <testcase classname="plain" name="runs" time="0.000"></testcase>
    <testcase classname="plain" name="--max-p50 1.00 s" time="0.000"><system-out>p50 is 1.12 us</system-out></testcase>
    <testcase classname="plain" name="--fail-if-slower 300%" time="0.000"><skipped message="there is no baseline for it">there is no baseline for it</skipped></testcase>
    <system-out>At x [1, 64], p50 is 1.12 us and p99 1.24 us over 18 inferences on cpu, and the model needs under 0.1 MiB.
warning: Too few samples for p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
  <testsuite name="pair" tests="4" failures="0" errors="0" time="0.000" skipped="2" timestamp="2027-01-02T10:53:15">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001042"/>
      <property name="exact.onnx: memory_bytes" value="45056.0"/>
      <property name="coarse.onnx: p50_ms" value="0.001042"/>
      <property name="coarse.onnx: memory_bytes" value="45056.0"/>
    </properties>
    <testcase classname="pair" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="pair" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="pair" name="--fail-if-slower 300%: exact.onnx" time="0.000"><skipped message="there is no baseline for it in 'exact.onnx'">there is no baseline for it in 'exact.onnx'</skipped></testcase>
    <testcase classname="pair" name="--fail-if-slower 300%: coarse.onnx" time="0.000"><skipped message="there is no baseline for it in 'coarse.onnx'">there is no baseline for it in 'coarse.onnx'</skipped></testcase>
    <system-out>At batch=1: 'coarse.onnx' is as fast as 'exact.onnx', within 2%, but the outputs of 'coarse.onnx' do not match.
warning: Too few samples for p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
  <testsuite name="answers" tests="3" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:15">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001082"/>
      <property name="exact.onnx: p99_ms" value="0.001973"/>
      <property name="exact.onnx: memory_bytes" value="53248.0"/>
      <property name="exact.onnx: score" value="0.8316831683168316"/>
      <property name="coarse.onnx: p50_ms" value="0.001091"/>
      <property name="coarse.onnx: p99_ms" value="0.001402"/>
      <property name="coarse.onnx: memory_bytes" value="45056.0"/>
      <property name="coarse.onnx: score" value="0.7128712871287128"/>
      <property name="coarse.onnx: top_1_agreement" value="0.7425742574257426"/>
    </properties>
    <testcase classname="answers" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="answers" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="answers" name="--min-agreement 50%: coarse.onnx" time="0.000"><system-out>'coarse.onnx' agrees on 74.3% of the answers in 'logits' (95% interval 65.0% to 81.8%)</system-out></testcase>
    <system-out>On 101 labelled samples, 'coarse.onnx' takes about 1.01 times as long as 'exact.onnx', and gets 71.3% right against 83.2%: a drop of 11.9 points (95% interval 2.5 to 21.6).
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
  <testsuite name="broken" tests="2" failures="0" errors="1" time="0.000" skipped="1" timestamp="2027-01-02T10:53:16">
    <testcase classname="broken" name="runs" time="0.000"><error message="'broken.onnx' is truncated, damaged or not an ONNX model: a field has an unknown encoding (8 bytes in all). Download or export it again.">'broken.onnx' is truncated, damaged or not an ONNX model: a field has an unknown encoding (8 bytes in all). Download or export it again.</error></testcase>
    <testcase classname="broken" name="--fail-if-slower 300%" time="0.000"><skipped message="there is no baseline for it">there is no baseline for it</skipped></testcase>
    <system-out>The run ended before anything was measured.</system-out>
  </testsuite>
</testsuites>
