"""The command line of ./dev."""

from __future__ import annotations

import argparse
import os
import signal
import sys

from devtool import build, bundle, checks, kits, package, pinning, portability, release, unit_tests
from devtool.artifacts import NATIVELY_TESTED
from devtool.common import ROOT, DevError, call, say
from devtool.toolchain import python
from ort_device import cli as device_cli
from ort_device import local
from ort_device.targets import TARGETS


def _run(arguments: list[str]) -> None:
    os.environ.setdefault(local.HELPER_PYTHON, str(ROOT / "tools/helper_python.py"))
    first = arguments[0] if arguments else ""
    if first in ("android", *TARGETS) or first.startswith("ssh://"):
        # Only the device can say which target it needs, so ort_device asks for the build.
        words = ["run", "--source", "build", *arguments]
        sys.exit(device_cli.main(words, build=lambda target: _build([target])))
    program = bundle.build_dist()
    os.execve(program, [str(program), *arguments], local.environment())


def _build(targets: list[str]) -> None:
    for target in targets:
        say(f"built {bundle.build_dist(target).relative_to(ROOT)}")


def _target(word: str) -> str:
    if word not in TARGETS:
        raise argparse.ArgumentTypeError(f"'{word}' is not one of {', '.join(TARGETS)}")
    return word


def _bench(arguments: list[str]) -> None:
    bundle.build_dist()
    built = build.compile_preset("release", build.gcc(), "bare_loop", "fault_ops")
    settings = {"ORT_RUNNER_BENCH_BUILD": str(built), "PYTHONPATH": f"tools{os.pathsep}python"}
    call([python(), "-m", "bench", *arguments], settings)


def _python(arguments: list[str]) -> None:
    interpreter = str(python())
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
    os.execve(interpreter, [interpreter, *arguments], environment)


# These hand their arguments, --help included, to another program.
PASS_THROUGH = {
    "run": (_run, "[TARGET] ARGS: build, then run ort_runner here or on a device"),
    "test": (checks.test, "run all tests; arguments go to pytest and select only its tests"),
    "bench": (_bench, "measure the published targets (./dev bench --help)"),
    "python": (_python, "run the pinned Python, which has numpy, onnx and onnxruntime"),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev", description="Each command first installs the tools that it needs."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, description) in PASS_THROUGH.items():
        commands.add_parser(name, help=description)
    for name, description, action in (
        ("build", "fill dist/TARGET/", _build),
        ("package", "write zips, wheels and SHA256SUMS into dist/", package.package),
    ):
        command = commands.add_parser(name, help=description)
        command.add_argument(
            "targets",
            nargs="*",
            metavar="TARGET",
            type=_target,
            default=[build.HOST_TARGET],
            help=f"{', '.join(TARGETS)} (default: {build.HOST_TARGET})",
        )
        command.set_defaults(action=lambda a, action=action: action(a.targets))
    unit = commands.add_parser("unit", help="rebuild what changed, and run unit tests, sanitized")
    unit.add_argument("words", nargs="*", metavar="WHICH", help="a layer, a source file or a suite")
    unit.set_defaults(action=lambda a: unit_tests.unit(a.words))
    kit = commands.add_parser("kit", help="pack a target with its tests, to run on that system")
    kit.add_argument("target", choices=NATIVELY_TESTED)
    kit.set_defaults(action=lambda a: kits.write(a.target))
    commands.add_parser(
        "check-targets", help="cross builds, Android's API level, pip installs and the workflows"
    ).set_defaults(action=lambda _: portability.check_targets())
    pin = commands.add_parser("pin", help="record ONNX Runtime's version and checksums")
    pin.add_argument("version", nargs="?", help="a version, or 'latest' (default: the pinned one)")
    pin.set_defaults(action=lambda a: pinning.pin(a.version))
    for name, description, step in (
        ("release", "check, test and package the targets", release.release),
        ("update", "pin the latest ONNX Runtime and, if that is news, release", release.update),
    ):
        command = commands.add_parser(name, help=description)
        command.add_argument("--publish", action="store_true", help="then publish on GitHub")
        command.set_defaults(action=lambda a, step=step: step(a.publish))
    commands.add_parser("check", help="linters, and unit tests under sanitizers").set_defaults(
        action=lambda _: checks.check()
    )
    commands.add_parser("format", help="format C++ and Python in place").set_defaults(
        action=lambda _: checks.format_sources()
    )
    fuzz = commands.add_parser("fuzz", help="run libFuzzer on the file parsers")
    fuzz.add_argument("parser", nargs="?", choices=checks.FUZZERS, help="default: each in turn")
    fuzz.add_argument("--seconds", type=int, default=300, help="for each parser (default: 300)")
    fuzz.set_defaults(
        action=lambda a: checks.fuzz([a.parser] if a.parser else list(checks.FUZZERS), a.seconds)
    )
    return parser


def main(arguments: list[str]) -> int:
    try:
        build.require_supported_host()
        if arguments and arguments[0] in PASS_THROUGH:
            PASS_THROUGH[arguments[0]][0](arguments[1:])
        else:
            options = _parser().parse_args(arguments)
            options.action(options)
    except DevError as error:
        say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
