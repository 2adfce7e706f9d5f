"""The conditions, and what spoils a measurement. bench/ counts the warnings of quiet runs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.program import models
from tests.program.runner import PROGRAM


def nulls_in(value, path):
    if value is None:
        yield path
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from nulls_in(inner, f"{path}.{key}")
    for inner in value if isinstance(value, list) else ():
        yield from nulls_in(inner, f"{path}[]")


def test_conditions_are_read_or_explained(runner, fault_ops):
    report = runner(models.fault("sleep", -1), *fault_ops, "--iterations", 5, "--threads", 1).report
    conditions = report["conditions"]
    assert set(conditions["affinity"]) == os.sched_getaffinity(0)
    each = conditions["per_inference"]
    assert 0 < each["cpu_ms"] < 10
    assert each["voluntary_context_switches"] >= 1
    explained = {field for field in report["unavailable"] if field.startswith("conditions")}
    assert explained == set(nulls_in(conditions, "conditions"))


def test_a_containers_quota_and_its_throttling(runner):
    """A made-up /sys/fs/cgroup, whose count of throttled periods keeps rising."""
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("this system allows no mount namespace")
    script = """
        mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/cpu || exit 9
        for group in /sys/fs/cgroup /sys/fs/cgroup/cpu; do echo 100000 100000 > $group/cpu.max; done
        count() { (cd /sys/fs/cgroup; echo "nr_throttled $1" > new; mv new cpu.stat); }
        count 0; "$@" & n=0
        while kill -0 $! 2>/dev/null; do count $((n += 1)); sleep 0.05; done
        wait $!
    """
    runner.program = "unshare"
    inside = ("--map-root-user", "--mount", "sh", "-c", script, "sh", PROGRAM)
    result = runner(*inside, models.matmul(), "--threads", 2, "--duration", 0.4)
    conditions = result.report["conditions"]
    assert (conditions["usable_cpus"], conditions["cpu_quota"]) == (1, 1)
    assert "1 usable CPU " in result.out
    assert "--threads 1" in result.warnings["too_many_threads"]
    assert f"{conditions['throttled_periods']} time" in result.warnings["throttled"]


@pytest.mark.parametrize("length", [("--iterations", 20), ("--duration", 0.4)])
def test_a_busy_machine(runner, fault_ops, length):
    cpu = min(os.sched_getaffinity(0))
    spin = f"import os\nos.sched_setaffinity(0, [{cpu}])\nprint(flush=True)\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", spin], stdout=subprocess.PIPE) as hog:
        hog.stdout.readline()
        try:
            result = runner(models.fault("slow_from", 1000), *fault_ops, "--cpus", cpu, *length)
        finally:
            hog.kill()
    assert result.report["conditions"]["other_load_cpus"] > 0.5
    assert "Stop other programs" in result.warnings["busy_machine"]


@pytest.mark.parametrize(
    ("action", "call", "code"),
    [
        ("slow_until", 12, "short_warmup"),
        ("slow_from", 30, "drift"),
        ("slow_every", 2, "two_peaks"),
    ],
)
def test_unsteady_samples_are_flagged_above_the_figures(runner, fault_ops, action, call, code):
    result = runner(models.fault(action, call), *fault_ops, "--iterations", 50, "--threads", 1)
    assert result.out.index(result.warnings[code][:25]) < result.out.index("stddev")


def test_burst_and_sustained(runner, fault_ops):
    result = runner(models.fault("slow_from", 204), *fault_ops, "--duration", 1.2, "--threads", 1)
    endurance, samples = result.report["endurance"], result.report["latency"]["samples_ms"]
    assert endurance["burst_p50_ms"] < 5 < 10 <= endurance["sustained_p50_ms"]
    assert endurance["parted_at_ms"] == pytest.approx(sum(samples[:200]), rel=0.1)
    assert "it slowed down after" in " ".join(result.out.split())
    assert runner("model.onnx", *fault_ops).report["endurance"] is None


def test_precision_ends_a_run_or_says_that_it_could_not(runner, fault_ops):
    model = models.fault("slow_from", 10**9)
    reached = runner(model, *fault_ops, "--precision", "30%", "--threads", 1)
    latency = reached.report["latency"]
    assert 0.7 * latency["p50_ms"] <= latency["p50_low_ms"] <= latency["p50_ms"]
    assert latency["p50_ms"] <= latency["p50_high_ms"] <= 1.3 * latency["p50_ms"]
    assert reached.report["processes"][0]["duration_ms"] < 20_000
    assert "precision_not_reached" not in reached.warnings
    assert "another process can differ" in reached.out

    capped = runner(model, *fault_ops, "--precision", "0.00001%", "--duration", 0.2)
    assert "--duration" in capped.warnings["precision_not_reached"]
    assert "plain run" in runner("compare", model, model, "--precision", "1%", code=2).err


def test_a_phone_is_asked_for_what_its_files_do_not_tell(runner, built):
    if any(
        any(Path("/sys/class", name).glob("*")) for name in ("thermal", "hwmon", "power_supply")
    ):
        pytest.skip("this computer's own sensors come first")
    Path("dumpsys").write_text(
        "#!/bin/sh\n[ $1 = battery ] && printf 'status: 2\\nlevel: 80\\n' && exit\n"
        "echo 'Current temperatures from HAL:'; echo 'Temperature{mValue=44.5, mType=0, mName=BIG,'"
    )
    Path("dumpsys").chmod(0o755)
    runner.environment["PATH"] += f":{runner.folder}"
    assert "unknown      governor, frequency, temperature, battery" in runner(models.relu()).out
    runner.environment["LD_PRELOAD"] = str(built / "libandroid_properties.so")
    runner.environment["ro.product.model"] = "Slab"
    result = runner(models.relu())
    assert result.report["conditions"]["temperature_celsius"]["max"] == 44.5
    assert "80%, charging" in result.out
