<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="forgetful" tests="2" failures="0" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:07">
    <properties>
      <property name="memory_bytes" value="335872.0"/>
    </properties>
    <testcase classname="forgetful" name="runs" time="0.000"></testcase>
    <testcase classname="forgetful" name="--max-first-token 1.00 s" time="0.000"><skipped message="not settled: the time to the first token is 14.3 us, but the loop is wired wrongly">not settled: the time to the first token is 14.3 us, but the loop is wired wrongly</skipped></testcase>
    <system-out>With a prompt of 6 tokens, in a loop that is WIRED WRONGLY, the first token takes 14.3 us, and 3 more follow at 77888 tokens a second (growing cache) on cpu, and the model needs 0.3 MiB.
warning: The loop is wired wrongly, here or in the export: a cached step's logits differ from a whole pass's by 162% of their spread, where other earlier tokens change them by 116%. The tokens are not the model's own, and the times may not be. Check the pairs under 'states', and correct them with --state.
warning: Too few steps for p99 (needs 100): what is shown is just the slowest step. Raise --iterations or --new-tokens.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
