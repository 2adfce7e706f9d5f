"""What reaches the device and what comes back, seen by a script in ort_runner's place."""

import os
import re
import shutil
import signal
import subprocess

import numpy as np
import onnx
import pytest

from devtool.device_tests import busybox
from tests.device.rigs.common import wait_until, write_script
from tests.device.rigs.host import finish
from tests.device.rigs.models import save_matmul


def test_words_streams_and_exit_code_arrive_unchanged(remote):
    remote.host.use_script_as_runner("printf '<%s>' \"$@\"; printf 'no newline' >&2; exit 255")
    values = ["", "a  b", "$(id) `id` ; & \\n * ~", 'it\'s "so"', "two\nlines", "größe={0}", "-1"]
    words = [word for value in values for word in ("--value", f"x={value}")]
    words.append("--info")
    result = remote.run(*words)
    assert result.stdout == "".join(f"<{word}>" for word in words)
    assert result.stderr.endswith("no newline")
    assert result.returncode == 255


def test_every_kind_of_file_flag_travels(remote):
    remote.host.use_script_as_runner("""
        for path in 1/f=x 2/f=x 3/f=x 4/f=x "$9"; do cat "$(at "$path")"; done
        echo optimised > "$(at opt.onnx)"; echo weights > "$(at opt.onnx).data"
        echo saved > "$(at 'new folder/.y.npz')"
        cd "$(at 'out dir')"; mkdir reports; echo '{}' > reports/r.json; : > reports/.half
        exit 1""")
    cwd = remote.host.cwd
    for number in "12345":  # One name in five folders: the copies must not collide.
        (cwd / number).mkdir()
        (cwd / number / "f=x").write_text(number)
    (cwd / "opt.onnx").write_text("old")
    result = remote.run(
        *("--inputs", "1/f=x", "--ort-dylib=2/f=x", "--input", "x=3/f=x"),
        *("--provider-library", "4/f=x", "--custom-ops", cwd / "5/f=x"),
        *("--optimized-model-path", "opt.onnx", "--save-outputs=new folder/.y.npz"),
        *("--output-dir", "out dir", "--provider", "webgpu", "device:m.onnx"),
    )
    assert (result.stdout, result.returncode) == ("12345", 1)
    assert (cwd / "opt.onnx").read_text() == "optimised\n"
    assert (cwd / "opt.onnx.data").read_text() == "weights\n"
    assert (cwd / "new folder/.y.npz").read_text() == "saved\n"
    assert os.listdir(cwd / "out dir/reports") == ["r.json"]
    assert "saved out dir/reports/r.json" in result.stderr
    assert not list(remote.device.work.glob("runs/*"))


def test_a_compiled_model_comes_back_and_can_be_sent_again(remote):
    node = onnx.helper.make_node("EPContext", [], [], embed_mode=0, ep_cache_context="npu/c.bin")
    model = onnx.helper.make_model(onnx.helper.make_graph([node], "g", [], []))
    onnx.save(model, remote.host.cwd / "m.onnx")
    remote.host.use_script_as_runner("""
        [ $# = 1 ] && set -- "$(at "$1")" && exec cat "${1%/*}/npu/c.bin"
        set -- "$(at "$1")" "$2" "$(at "$3")"
        cp "$1" "$3"; mkdir "${3%/*}/npu"; echo context > "${3%/*}/npu/c.bin"
    """)
    assert remote.run("m.onnx", "--compiled-model-path", "new/c.onnx").returncode == 0
    assert remote.run("new/c.onnx").stdout == "context\n"


def test_a_file_that_was_not_finished_leaves_the_earlier_one_and_is_named(remote):
    remote.host.use_script_as_runner(
        'cd "$(dirname "$(at c)")"; mkdir .scratch; echo half > .scratch/c'
    )
    (remote.host.cwd / "c").write_text("earlier")
    result = remote.run("--compiled-model-path", "c", "--save-outputs", "y.npz", "--info")
    assert "c was not written; the file of that name is an earlier one\n" in result.stderr
    assert "y.npz was not written\n" in result.stderr
    assert os.listdir(remote.host.cwd) == ["c"]
    assert (remote.host.cwd / "c").read_text() == "earlier"


@pytest.mark.parametrize("stem", ["c", ".c"])
def test_a_model_arrives_after_the_files_that_it_needs(board, board_host, stem):
    board_host.use_script_as_runner(
        'c=$(at "$2"); echo 1 > "$c"; echo context > "${c%.onnx}_qnn.bin"'
    )
    result = board_host.run("run", board.address, "--compiled-model-path", f"{stem}.onnx", "--info")
    assert re.findall(r"saved (\S+)", result.stderr) == [f"{stem}_qnn.bin", f"{stem}.onnx"]
    assert "not written" not in result.stderr


def test_tract_travels_only_for_a_run_that_uses_it(remote):
    remote.host.use_script_as_runner('ls "${0%/*}"; echo "$@"')
    for bundle in remote.host.dist.iterdir():
        (bundle / "libtract.so").write_text("large")
    assert "libtract.so" in remote.run("--engine", "tract", "--info").stdout
    other = remote.run("--engine", "python", "--python", "/opt/tract/python", "-V").stdout
    assert other == "ort_runner\nplanner\n--engine python --python /opt/tract/python -V\n"
    again = remote.run("compare", "device:m.onnx", "--vary", "engine=ort,tract")
    assert "libtract.so" in again.stdout
    assert "sending" not in again.stderr


def test_only_what_differs_is_sent(remote):
    remote.host.use_script_as_runner('cd "$(at "$2")"; cat */*')
    data = remote.host.cwd / "sets"
    for name in "abc":
        (data / name).mkdir(parents=True)
        (data / name / "input 0.pb").write_text(name)

    def run():
        result = remote.run("--inputs", "sets/", "--info")
        assert result.returncode == 0, result.stderr
        return result.stdout, [line for line in result.stderr.splitlines() if "sending" in line]

    assert run()[0] == "abc"
    assert run() == ("abc", [])

    edited = data / "a/input 0.pb"
    before = edited.stat()
    edited.write_text("A")
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    (data / "b/input 0.pb").unlink()
    seen, (sent,) = run()
    assert seen == "Ac"
    assert "sending 1 file " in sent

    copies = remote.device.work.glob("files/*/sets/c/input 0.pb")
    for copy in copies:
        copy.write_text("damaged on the device")
    assert run()[0] == "Ac"


@pytest.fixture
def buildroot(board):
    """The board with BusyBox's tools, of which Buildroot leaves out stat."""
    program = busybox() or pytest.skip("needs apt, for BusyBox")
    tools = board.folder / "overrides"
    write_script(tools / "stat", "echo 'stat: not found' >&2; exit 127")
    for name in set(subprocess.check_output([program, "--list"], text=True).split()) - {
        "stat",
        "sh",
    }:
        (tools / name).symlink_to(program)
    yield board
    shutil.rmtree(tools)


def test_a_board_needs_no_stat(buildroot, board_host):
    board_host.use_script_as_runner(
        'cat "$(at "$2")"; mkdir reports; echo 7 > "reports/größe 1.json"'
    )
    data = board_host.cwd / "größe  \\n.npz"
    data.write_text("one")

    def run():
        result = board_host.run("run", buildroot.address, "--inputs", data, "--info")
        assert (result.stdout, result.returncode) == ("one", 0), result.stderr
        return "sending" in result.stderr

    assert [run(), run()] == [True, False]
    assert board_host.reports() == [7, 7]
    (copy,) = buildroot.work.glob(f"files/*/{data.name}")
    copy.write_text("two")
    os.utime(copy, (0, 0))
    assert run()


def test_a_second_run_on_a_busy_device_is_refused(remote):
    remote.host.use_script_as_runner("echo started; exec sleep 60")
    first = remote.start("--info")
    assert first.stdout.readline() == "started\n"
    second = remote.run("--info")
    first.terminate()
    assert second.returncode == 1
    assert "another run is still going" in second.stderr
    assert finish(first).returncode == 128 + signal.SIGTERM


def test_a_second_ctrl_c_kills_a_run_that_ignores_the_first(remote):
    remote.host.use_script_as_runner(
        "trap 'echo ignored' INT; echo started; while :; do sleep 0.05; done"
    )
    process = remote.start("--info")
    for expected in ("started\n", "ignored\n"):
        assert process.stdout.readline() == expected
        os.killpg(process.pid, signal.SIGINT)
    assert finish(process).returncode == 128 + signal.SIGKILL


def test_ctrl_c_spares_the_connection_through_a_jump_host(board_host):
    board_host.use_script_as_runner("echo started; exec sleep 60")
    process = board_host.start("run", "ssh://behind-a-gateway", "--info")
    assert process.stdout.readline() == "started\n"
    os.killpg(process.pid, signal.SIGINT)
    result = finish(process)
    assert result.returncode == 128 + signal.SIGINT
    assert "lost the connection" not in result.stderr


def test_a_quiet_run_may_outlast_the_deadline(board, board_host):
    board_host.use_script_as_runner("sleep 2; echo done")
    result = board_host.run("run", board.address, "--info", ORT_DEVICE_TIMEOUT="1.5")
    assert (result.stdout, result.returncode) == ("done\n", 0)
    assert "alive" not in result.stderr


def test_results_come_back_when_nobody_reads_stdout(remote):
    remote.host.use_script_as_runner("echo figures; mkdir reports; echo 7 > reports/r.json")
    process = remote.start("--info")
    process.stdout.close()
    wait_until(lambda: process.poll() is not None, "the run")
    process.stderr.close()
    assert (process.returncode, remote.host.reports()) == (0, [7])


def test_the_files_of_a_pattern_arrive_in_natural_order(remote):
    remote.host.use_real_runner()
    save_matmul(remote.host.cwd / "m.onnx")
    names = ["s1.npz", "s10.npz", "s2.npz"]
    for name in names:
        np.savez(remote.host.cwd / name, x=np.ones((1, 64), np.float32))
    result = remote.run("--inputs", *names, "m.onnx", "--iterations", "3")
    assert result.returncode == 0, result.stderr
    given = remote.host.reports()[0]["config"]["all_inputs"]
    assert [os.path.basename(path) for path in given] == ["s1.npz", "s2.npz", "s10.npz"]
