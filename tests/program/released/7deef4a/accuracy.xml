<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="7" failures="1" errors="0" time="0.000">
  <testsuite name="exact" tests="7" failures="1" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:14">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001081"/>
      <property name="exact.onnx: p99_ms" value="0.002453"/>
      <property name="exact.onnx: memory_bytes" value="49152.0"/>
      <property name="exact.onnx: score" value="0.8316831683168316"/>
      <property name="coarse.onnx: p50_ms" value="0.001062"/>
      <property name="coarse.onnx: p99_ms" value="0.002614"/>
      <property name="coarse.onnx: memory_bytes" value="45056.0"/>
      <property name="coarse.onnx: score" value="0.7128712871287128"/>
      <property name="coarse.onnx: top_1_agreement" value="0.7425742574257426"/>
    </properties>
    <testcase classname="exact" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="--max-p50 1.00 s: exact.onnx" time="0.000"><system-out>p50 is 1.08 us in 'exact.onnx'</system-out></testcase>
    <testcase classname="exact" name="--max-p50 1.00 s: coarse.onnx" time="0.000"><system-out>p50 is 1.06 us in 'coarse.onnx'</system-out></testcase>
    <testcase classname="exact" name="--max-drop 1%: coarse.onnx" time="0.000"><failure message="'coarse.onnx' drops 11.9 points (95% interval 2.5 to 21.6)">'coarse.onnx' drops 11.9 points (95% interval 2.5 to 21.6)</failure></testcase>
    <testcase classname="exact" name="--min-agreement 50%: coarse.onnx" time="0.000"><system-out>'coarse.onnx' agrees on 74.3% of the answers in 'logits' (95% interval 65.0% to 81.8%)</system-out></testcase>
    <testcase classname="exact" name="--min-sqnr 3: coarse.onnx" time="0.000"><system-out>'coarse.onnx' has 9.8 dB in 'logits'</system-out></testcase>
    <system-out>On 101 labelled samples, 'coarse.onnx' takes about 0.98 times as long as 'exact.onnx', and gets 71.3% right against 83.2%: a drop of 11.9 points (95% interval 2.5 to 21.6).
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
