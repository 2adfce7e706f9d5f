<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="5" failures="0" errors="0" time="0.001">
  <testsuite name="translator" tests="5" failures="0" errors="0" time="0.001" skipped="0" timestamp="2027-01-02T10:53:06">
    <properties>
      <property name="memory_bytes" value="1015808.0"/>
      <property name="prompt_tokens=3: p50_ms" value="0.078387"/>
      <property name="prompt_tokens=3: first_token_ms" value="0.021142"/>
      <property name="prompt_tokens=3: next_token_ms" value="0.019098666666666667"/>
      <property name="prompt_tokens=6: p50_ms" value="0.079829"/>
      <property name="prompt_tokens=6: first_token_ms" value="0.021442"/>
      <property name="prompt_tokens=6: next_token_ms" value="0.019281999999999997"/>
    </properties>
    <testcase classname="translator" name="runs" time="0.001"></testcase>
    <testcase classname="translator" name="--max-first-token 1.00 s" time="0.000"><system-out>the time to the first token after a prompt of 3 is 21.1 us</system-out></testcase>
    <testcase classname="translator" name="--min-tokens-per-s 1" time="0.000"><system-out>the number of tokens a second after a prompt of 3 is 52360</system-out></testcase>
    <testcase classname="translator" name="--max-first-token 1.00 s" time="0.000"><system-out>the time to the first token after a prompt of 6 is 21.4 us</system-out></testcase>
    <testcase classname="translator" name="--min-tokens-per-s 1" time="0.000"><system-out>the number of tokens a second after a prompt of 6 is 51862</system-out></testcase>
    <system-out>With prompts of several lengths, after the longest one (6 tokens), the first token takes 21.4 us, and 3 more follow at 51862 tokens a second (growing cache) on cpu, and the model needs 1.0 MiB.
warning: Too few steps for p99 (needs 100): what is shown is just the slowest step. Raise --iterations or --new-tokens.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
