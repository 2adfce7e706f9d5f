<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="exact" tests="2" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:17">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.022503"/>
      <property name="exact.onnx: memory_bytes" value="344064.0"/>
      <property name="exact.onnx: score" value="0.0"/>
      <property name="coarse.onnx: p50_ms" value="0.021683"/>
      <property name="coarse.onnx: memory_bytes" value="348160.0"/>
      <property name="coarse.onnx: score" value="0.0"/>
      <property name="coarse.onnx: top_1_agreement" value="0.7333333333333334"/>
    </properties>
    <testcase classname="exact" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="runs: coarse.onnx" time="0.000"></testcase>
    <system-out>On 4 samples, 'coarse.onnx' takes about 0.96 times as long as 'exact.onnx', and picks the same next token in 73.3% of the positions, at a perplexity of 1.516e+19 against 3.051e+18.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.
warning: exact.onnx: The reference gets only 0.0% right, and chance would give 1.8%. Check that the ids are those of this model's tokeniser.</system-out>
  </testsuite>
</testsuites>
