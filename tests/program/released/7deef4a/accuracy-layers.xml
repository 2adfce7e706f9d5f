<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="float" tests="2" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:16">
    <properties>
      <property name="float.onnx: p50_ms" value="0.003265"/>
      <property name="float.onnx: memory_bytes" value="167936.0"/>
      <property name="low.onnx: p50_ms" value="0.007572"/>
      <property name="low.onnx: memory_bytes" value="307200.0"/>
      <property name="low.onnx: top_1_agreement" value="0.75"/>
    </properties>
    <testcase classname="float" name="runs: float.onnx" time="0.000"></testcase>
    <testcase classname="float" name="runs: low.onnx" time="0.000"></testcase>
    <system-out>On 16 samples, 'low.onnx' takes about 2.32 times as long as 'float.onnx', and gives the same answer in 75.0%, and has an SQNR of 15.4 dB.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
