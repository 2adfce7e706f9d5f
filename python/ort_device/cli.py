"""The command line of ort_device."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from ort_device import __version__, adb, bundles, interrupts, releases, run, targets
from ort_device.console import say, table, write_as_the_program_does
from ort_device.device import read_properties
from ort_device.errors import DeviceError, UsageError

RUN_HELP = """\
Measures a model on a device and brings the results back.

TARGET is one of:
  android                    the attached phone, with the build that suits it
  android-arm64, android-armv7, android-x86_64
                             the attached phone, with that build
  ssh://[user@]host[:port]   a Linux board
  linux-x64, linux-aarch64, windows-x64, windows-arm64, macos-arm64
                             this computer

Any flag not listed here goes to ort_runner, and the files that it names travel
with it. `ort_device run TARGET --help` lists those flags."""
RUN_EXAMPLES = """\
examples:
  ort_device run android model.onnx --dim batch=1
  ort_device run ssh://pi@raspberrypi model.onnx --inputs sample.npz --profile"""


def _add_release_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--release-url",
        metavar="URL",
        help="the repository with the releases "
        "(default: ORT_DEVICE_RELEASE_URL, else the clone's GitHub origin)",
    )


def _run_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ort_device run",
        usage="%(prog)s TARGET MODEL [flags]",
        description=RUN_HELP,
        epilog=RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
        allow_abbrev=False,
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--serial", help="the phone to use (default: ANDROID_SERIAL)")
    which.add_argument("--all-devices", action="store_true", help="every phone, side by side")
    parser.add_argument(
        "--source",
        choices=(bundles.PREBUILT, bundles.BUILD),
        help="a release or your own build; required where both exist",
    )
    _add_release_url(parser)
    parser.add_argument(
        "--qnn-libs",
        metavar="DIR",
        type=lambda text: Path(text).expanduser(),
        help="Qualcomm's libraries for --provider qnn (default: QNN_SDK_ROOT, else the bundle's)",
    )
    parser.add_argument(
        "--remote-dir",
        metavar="DIR",
        help="where to work on the device (default: /data/local/tmp or ~/.cache)",
    )
    return parser


def run_options() -> list[str]:
    """The flags of `run` that are this tool's own, as Python names."""
    return list(vars(_run_parser().parse_args([])))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ort_device", description="Runs ort_runner on a phone or a board."
    )
    parser.add_argument("-V", "--version", action="version", version=f"ort_device {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser("run", help="measure a model on a device")
    commands.add_parser("list", help="show the attached Android devices")
    fetch = commands.add_parser("fetch", help="download the latest released bundles")
    fetch.add_argument(
        "targets", nargs="*", metavar="TARGET", help=f"{', '.join(targets.TARGETS)} (default: all)"
    )
    _add_release_url(fetch)
    return parser


def _run(arguments: Sequence[str], build: run.Builder | None) -> int:
    parser = _run_parser()
    options, rest = parser.parse_known_args(arguments)
    if rest[:1] in (["-h"], ["--help"]):
        parser.print_help()
        return 0
    if len(rest) < 2 or rest[0].startswith("-"):
        parser.error("give a TARGET, then a MODEL or a flag such as --info")
    return run.run(run.Request(rest[0], rest[1:], build, **vars(options)))


def _list() -> int:
    states = adb.attached()
    if not states:
        say(adb.NO_DEVICE)
        return 0
    rows = [["serial", "state", "device", "SoC", "Android", "ABIs"]]
    for serial, state in sorted(states.items()):
        try:
            properties = read_properties(adb.Adb(serial, state))
        except DeviceError as error:
            say(str(error))
            rows.append([serial, state, "-", "-", "-", "-"])
            continue
        release = properties.get("ro.build.version.release", "-")
        identity = [targets.product(properties), targets.soc(properties)]
        rows.append([serial, state, *identity, release, ",".join(targets.abis(properties))])
    print(table(rows))
    return 0


def _fetch(wanted: Sequence[str], release_url: str | None) -> int:
    for target in wanted:
        if target not in targets.TARGETS:
            raise UsageError(f"'{target}' is not one of {', '.join(targets.TARGETS)}")
    fetched = releases.fetch(wanted, releases.chosen_address(release_url))
    print(table([[release.target, str(release.folder)] for release in fetched]))
    return 0


def main(arguments: Sequence[str] | None = None, build: run.Builder | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    write_as_the_program_does()
    try:
        with interrupts.handled_by(interrupts.interrupt):
            if words[:1] == ["run"]:
                return _run(words[1:], build)
            options = _parser().parse_args(words)
            if options.command == "list":
                return _list()
            return _fetch(options.targets, options.release_url)
    except DeviceError as error:
        say(f"error: {error}")
        return error.exit_code
    except OSError as error:
        say(f"error: {error}")
        return DeviceError.exit_code
    except interrupts.Interrupted as interruption:
        say("interrupted")
        return interruption.exit_code
