<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ort_runner" tests="2" failures="0" errors="0" time="0.000">
  <testsuite name="matmul" tests="2" failures="0" errors="0" time="0.000" skipped="1" timestamp="2027-01-02T10:53:06">
    <properties>
      <property name="memory_bytes" value="45056.0"/>
    </properties>
    <testcase classname="matmul" name="runs" time="0.000"></testcase>
    <testcase classname="matmul" name="--max-p50 1.00 s" time="0.000"><skipped message="not settled: p50 is 1.11 us, but that is an emulator's">not settled: p50 is 1.11 us, but that is an emulator's</skipped></testcase>
    <system-out>At x [1, 64], 24 inferences on cpu ran under emulation, so no figure holds for real hardware.
warning: EMULATED: this is an Android emulator. These figures say nothing of real hardware.
warning: Android schedules a shell program unlike a foreground app, and shields it from the low-memory killer. An app's figures may differ.
warning: Too few samples for p99 (needs 100): what is shown is just the slowest run. Raise --iterations.
warning: Something else kept 2.0 of the 2 CPUs busy, so the latency may be too high. Stop other programs, or choose idle CPUs with --cpus, and run again.</system-out>
  </testsuite>
</testsuites>
