<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="3" failures="0" errors="0" time="0.080">
  <testsuite name="lstm" tests="3" failures="0" errors="0" time="0.080" skipped="0" timestamp="2027-01-02T10:53:06">
    <properties>
      <property name="p50_ms" value="0.058868"/>
      <property name="real_time_factor" value="0.0059502374999999995"/>
      <property name="memory_bytes" value="61440.0"/>
    </properties>
    <testcase classname="lstm" name="runs" time="0.080"></testcase>
    <testcase classname="lstm" name="--max-missed 50%" time="0.000"><system-out>the share of missed deadlines is 0%</system-out></testcase>
    <testcase classname="lstm" name="--max-real-time-factor 5" time="0.000"><system-out>the real-time factor is 0.00595</system-out></testcase>
    <system-out>At x [1, 1, 8], p50 is 58.9 us and p99 75.7 us over 8 streamed calls on cpu, at a real-time factor of 0.00595, using 0.8% of a CPU, and the model needs 0.1 MiB.
warning: Too few samples for p90 (needs 10), p95 (needs 20), p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
