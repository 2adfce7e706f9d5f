<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="3" failures="0" errors="0" time="0.001">
  <testsuite name="matmul" tests="3" failures="0" errors="0" time="0.001" skipped="0" timestamp="2027-01-02T10:53:08">
    <properties>
      <property name="defaults: p50_ms" value="0.001112"/>
      <property name="defaults: p99_ms" value="0.001212"/>
      <property name="defaults: memory_bytes" value="40960.0"/>
      <property name="--disable-mem-pattern: p50_ms" value="0.001081"/>
      <property name="--disable-mem-pattern: p99_ms" value="0.001192"/>
      <property name="--disable-mem-pattern: memory_bytes" value="86016.0"/>
    </properties>
    <testcase classname="matmul" name="runs: defaults" time="0.000"></testcase>
    <testcase classname="matmul" name="runs: --disable-mem-pattern" time="0.000"></testcase>
    <testcase classname="matmul" name="--max-memory 1.0 GiB: --disable-mem-pattern" time="0.000"><system-out>memory is 84.0 KiB</system-out></testcase>
    <system-out>At x [1, 64]: Use --disable-mem-pattern: on fresh samples, its p50 is 0.96 times the defaults' (95% interval 0.96 to 0.97). Its outputs match on one generated input.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
