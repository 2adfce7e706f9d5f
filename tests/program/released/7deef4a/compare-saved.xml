<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="5" failures="0" errors="0" time="0.000">
  <testsuite name="exact" tests="5" failures="0" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:08">
    <properties>
      <property name="run-shapes.json: memory_bytes" value="45056.0"/>
      <property name="run-shapes.json: batch=1: p50_ms" value="0.001052"/>
      <property name="run-shapes.json: batch=64: p50_ms" value="0.001122"/>
      <property name="later.json: memory_bytes" value="24576.0"/>
      <property name="later.json: batch=1: p50_ms" value="0.001071"/>
      <property name="later.json: batch=64: p50_ms" value="0.001252"/>
    </properties>
    <testcase classname="exact" name="runs: run-shapes.json" time="0.000"></testcase>
    <testcase classname="exact" name="runs: later.json" time="0.000"></testcase>
    <testcase classname="exact" name="--max-p50 1.00 s: run-shapes.json" time="0.000"><system-out>p50 at batch=64 is 1.12 us in 'run-shapes.json'</system-out></testcase>
    <testcase classname="exact" name="--max-p50 1.00 s: later.json" time="0.000"><system-out>p50 at batch=64 is 1.25 us in 'later.json'</system-out></testcase>
    <testcase classname="exact" name="--fail-if-slower 5%: later.json" time="0.000"><skipped message="not settled: 'later.json' is 40.9% slower at batch=64, and the samples do not rule out 841.2% slower. Measure for longer">not settled: 'later.json' is 40.9% slower at batch=64, and the samples do not rule out 841.2% slower. Measure for longer</skipped></testcase>
    <system-out>At batch=1,64: 'later.json' could not be told apart from 'run-shapes.json' (95% interval 0.56 to 2.76).
warning: These figures pool 2 input shapes that took turns. Each has its own under 'shapes'.
warning: Too few samples for p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.
warning: --fail-if-slower 5% is not settled: 'later.json' is 40.9% slower at batch=64, and the samples do not rule out 841.2% slower. Measure for longer. Without --strict, that passes.
warning: These runs were made at different times. The intervals allow for the spread between processes, not for a change in the machine's load or temperature in between.
warning: The runs had different settings: disable_cpu_arena.</system-out>
  </testsuite>
</testsuites>
