"""--tag, --report and history, through the real adb and ssh."""

import json

import pytest

from tests.device.rigs.models import save_matmul

QUICK = ("m.onnx", "--dim", "batch=2", "--iterations", "3")


@pytest.fixture
def real(remote):
    remote.host.use_real_runner()
    save_matmul(remote.host.cwd / "m.onnx")
    return remote


def test_tags_arrive_in_the_named_report(real):
    cwd = real.host.cwd
    for build in ("1", "it's $2"):
        flags = ("--tag", "build", "=", build, "--report", "a b/r.json", "--output-format", "json")
        result = real.run(*QUICK, *flags)
        assert result.returncode == 0, result.stderr
        assert (cwd / "a b/r.json").read_text() == result.stdout
        assert json.loads(result.stdout)["tags"] == {"build": build}
    assert real.host.reports() == []
    result = real.run("history", "a b", "--tag", f"build={build}", "--report", "history.json")
    assert result.returncode == 0, result.stderr
    assert json.loads((cwd / "history.json").read_text())["reports"][0]["tags"] == {"build": build}


def test_the_report_replaces_no_other_file(real):
    cwd = real.host.cwd
    for name in ("notes.txt", "config.json"):
        (cwd / name).write_text("{}")
    for name in ("m.onnx", "notes.txt", "config.json"):
        before = (cwd / name).read_bytes()
        result = real.run(*QUICK, "--report", name)
        assert result.returncode == 2, result.stderr
        assert "overwrite" in result.stderr
        assert (cwd / name).read_bytes() == before
