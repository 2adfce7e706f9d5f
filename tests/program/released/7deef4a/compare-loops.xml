<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="3" failures="0" errors="0" time="0.002">
  <testsuite name="decoder" tests="3" failures="0" errors="0" time="0.002" skipped="0" timestamp="2027-01-02T10:53:07">
    <properties>
      <property name="graph-optimization-level=all: p50_ms" value="0.05323"/>
      <property name="graph-optimization-level=all: first_token_ms" value="0.014261"/>
      <property name="graph-optimization-level=all: next_token_ms" value="0.012972666666666667"/>
      <property name="graph-optimization-level=all: memory_bytes" value="339968.0"/>
      <property name="graph-optimization-level=disable: p50_ms" value="0.058408"/>
      <property name="graph-optimization-level=disable: first_token_ms" value="0.015924"/>
      <property name="graph-optimization-level=disable: next_token_ms" value="0.014144666666666668"/>
      <property name="graph-optimization-level=disable: memory_bytes" value="303104.0"/>
    </properties>
    <testcase classname="decoder" name="runs: graph-optimization-level=all" time="0.001"></testcase>
    <testcase classname="decoder" name="runs: graph-optimization-level=disable" time="0.001"></testcase>
    <testcase classname="decoder" name="--fail-on-mismatch: graph-optimization-level=disable" time="0.000"><system-out>the outputs of 'graph-optimization-level=disable' match on one generated input</system-out></testcase>
    <system-out>With a prompt of 6 tokens: 'graph-optimization-level=disable' is slower than 'graph-optimization-level=all': it takes 1.09 times as long (95% interval 1.000 to 1.19).
warning: The graph optimisation levels differ (all, disable), so the cases do not run the same kernels.
warning: Too few steps for p99 (needs 100): what is shown is just the slowest step. Raise --iterations or --new-tokens.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
