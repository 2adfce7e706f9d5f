<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="exact" tests="2" failures="0" errors="0" time="0.000" skipped="0" timestamp="2027-01-02T10:53:05">
    <properties>
      <property name="memory_bytes" value="45056.0"/>
      <property name="batch=1: p50_ms" value="0.001052"/>
      <property name="batch=64: p50_ms" value="0.001122"/>
    </properties>
    <testcase classname="exact" name="runs" time="0.000"></testcase>
    <testcase classname="exact" name="--max-p50 1.00 s" time="0.000"><system-out>p50 at batch=64 is 1.12 us</system-out></testcase>
    <system-out>At batch=1,64, p50 is 1.05 us at batch=1 and 1.12 us at batch=64, over 24 inferences on cpu, and the model needs under 0.1 MiB.
warning: These figures pool 2 input shapes that took turns. Each has its own under 'shapes'.
warning: Too few samples for p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
