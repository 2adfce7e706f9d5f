<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="3" failures="0" errors="0" time="0.000">
  <testsuite name="exact" tests="3" failures="0" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:17">
    <properties>
      <property name="exact.onnx: p50_ms" value="0.001081"/>
      <property name="exact.onnx: memory_bytes" value="53248.0"/>
      <property name="coarse.onnx: p50_ms" value="0.001111"/>
      <property name="coarse.onnx: memory_bytes" value="53248.0"/>
      <property name="coarse.onnx: top_1_agreement" value="0.75"/>
    </properties>
    <testcase classname="exact" name="runs: exact.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="runs: coarse.onnx" time="0.000"></testcase>
    <testcase classname="exact" name="--min-sqnr 1: coarse.onnx" time="0.000"><skipped message="not settled: 'coarse.onnx' has 10.2 dB in 'logits', but the inputs were generated. Give --data">not settled: 'coarse.onnx' has 10.2 dB in 'logits', but the inputs were generated. Give --data</skipped></testcase>
    <system-out>On 20 generated inputs, which prove little, 'coarse.onnx' takes about 1.03 times as long as 'exact.onnx', and gives the same answer in 75.0%, and has an SQNR of 10.2 dB.
warning: The inputs were generated, which proves little: they lie outside what a model was trained and calibrated on. Give real samples with --data.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.
warning: --min-sqnr 1 is not settled: 'coarse.onnx' has 10.2 dB in 'logits', but the inputs were generated. Give --data. Without --strict, that passes.</system-out>
  </testsuite>
</testsuites>
