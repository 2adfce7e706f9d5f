<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="4" failures="1" errors="0" time="0.000">
  <testsuite name="token_classifier" tests="4" failures="1" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:05">
    <properties>
      <property name="tag:commit" value="abc"/>
      <property name="p50_ms" value="0.015984"/>
      <property name="memory_bytes" value="315392.0"/>
    </properties>
    <testcase classname="token_classifier" name="runs" time="0.000"></testcase>
    <testcase classname="token_classifier" name="--max-p50 1.00 us" time="0.000"><failure message="p50 is 16.0 us">p50 is 16.0 us</failure></testcase>
    <testcase classname="token_classifier" name="--max-p99 1.00 s" time="0.000"><skipped message="not settled: p99 is 16.1 us, but it needs 100 samples. Measure for longer">not settled: p99 is 16.1 us, but it needs 100 samples. Measure for longer</skipped></testcase>
    <testcase classname="token_classifier" name="--max-memory 1.0 GiB" time="0.000"><system-out>memory is 308.0 KiB</system-out></testcase>
    <system-out>At tokens=512, p50 is 16.0 us and p99 16.1 us over 8 inferences on cpu, and the model needs 0.3 MiB.
warning: Too few samples for p90 (needs 10), p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
