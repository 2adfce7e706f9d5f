"""The command line of ./dev."""

from __future__ import annotations

import argparse
import os
import signal

from devtool import build, checks
from devtool.common import ROOT, DevError, call, say
from devtool.toolchain import python


def _run(arguments: list[str]) -> None:
    program = build.build_dist()
    os.execv(program, [str(program), *arguments])


def _bench(arguments: list[str]) -> None:
    build.build_dist()
    built = build.compile_preset("release", build.gcc(), "bare_loop")
    call([python(), "-m", "bench", *arguments], {"ORT_RUNNER_BENCH_BUILD": str(built)})


def _python(arguments: list[str]) -> None:
    interpreter = str(python())
    environment = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
    os.execve(interpreter, [interpreter, *arguments], environment)


# These hand their arguments, --help included, to another program.
PASS_THROUGH = {
    "run": (_run, "build, then run ort_runner with the arguments that follow"),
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
    commands.add_parser("build", help="fill dist/linux-x64/").set_defaults(
        action=lambda _: say(f"built {build.build_dist().relative_to(ROOT)}")
    )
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
