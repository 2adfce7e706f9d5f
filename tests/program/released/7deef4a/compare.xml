<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="4" failures="1" errors="0" time="0.000">
  <testsuite name="exact" tests="4" failures="1" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:07">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001121"/>
      <property name="exact.onnx: memory_bytes" value="40960.0"/>
      <property name="coarse.onnx: p50_ms" value="0.001061"/>
      <property name="coarse.onnx: memory_bytes" value="45056.0"/>
    </properties>
    <testcase classname="exact" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="--fail-on-mismatch: coarse.onnx" time="0.000"><failure message="the outputs of 'coarse.onnx' do not match">the outputs of 'coarse.onnx' do not match</failure></testcase>
    <testcase classname="exact" name="--fail-if-slower 5%: coarse.onnx" time="0.000"><skipped message="not settled: 'coarse.onnx' takes 1.1% less time at batch=8, and the samples do not rule out 33.6% slower. Measure for longer">not settled: 'coarse.onnx' takes 1.1% less time at batch=8, and the samples do not rule out 33.6% slower. Measure for longer</skipped></testcase>
    <system-out>On 3 data sets at batch=8..16: 'coarse.onnx' could not be told apart from 'exact.onnx' (95% interval 0.74 to 1.28), but the outputs of 'coarse.onnx' do not match.
warning: Too few samples for p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.
warning: --fail-if-slower 5% is not settled: 'coarse.onnx' takes 1.1% less time at batch=8, and the samples do not rule out 33.6% slower. Measure for longer. Without --strict, that passes.</system-out>
  </testsuite>
</testsuites>
