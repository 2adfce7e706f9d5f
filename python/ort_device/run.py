"""`ort_device run`: on this computer, on one device, or on every attached phone."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from ort_device import adb, bundles, interrupts, local, ssh, summary
from ort_device.console import copy_to, printable, say
from ort_device.device import (
    Device,
    guard_against_emulation,
    phone_identity,
    probe_board,
    probe_phone,
)
from ort_device.errors import DeviceError, UsageError
from ort_device.flags import CommandLine
from ort_device.live import Sink
from ort_device.session import Outcome, Session
from ort_device.targets import ANDROID_ABIS, TARGETS
from ort_device.transport import POLL_SECONDS

Builder = Callable[[str], None]  # brings the build of a target up to date


@dataclass(frozen=True)
class Request:
    target: str
    words: list[str]  # for ort_runner
    build: Builder | None
    serial: str | None
    all_devices: bool
    source: str | None
    release_url: str | None
    qnn_libs: Path | None
    remote_dir: str | None


def _labelled_stderr(label: str) -> Sink:
    pending = bytearray()
    prefix = f"[{printable(label)}] ".encode()

    def write(data: bytes) -> None:
        *lines, pending[:] = (pending + data).split(b"\n")
        copy_to(sys.stderr)(b"".join(prefix + line + b"\n" for line in lines))

    return write


def _bundle(
    request: Request, target: str, name: str, emulation: str | None, detail: str = ""
) -> tuple[bundles.Bundle, CommandLine]:
    """The bundle and its reading of the command, unless that would time an emulator."""
    # Released flags keep their meaning, so most refusals need not wait for a download or a build.
    early = CommandLine(request.words, bundles.first_release_flags())
    if early.is_all_known() and not early.may_run_emulated():
        guard_against_emulation(name, emulation, allowed=False)
    if request.build and request.source == bundles.BUILD:
        request.build(target)
    bundle = bundles.choose(target, request.source, request.release_url)
    command = CommandLine(request.words, bundle.flags())
    guard_against_emulation(name, emulation, command.may_run_emulated())
    say(f"{name}{detail}: {target}, source {bundle.source} ({bundle.label})")
    return bundle, command


def _prepare(request: Request, device: Device) -> Session:
    bundle, command = _bundle(
        request, device.target, device.link.name, device.emulation, f" ({device.description})"
    )
    if sys.platform == "win32":
        command.expand_wildcards()
    session = Session(device, bundle, command, request.qnn_libs, request.all_devices)
    session.prepare()
    return session


def _run_on_one(request: Request, device: Device) -> int:
    session = _prepare(request, device)
    signals: list[int] = []
    with interrupts.handled_by(signals.append):
        outcome = session.measure(copy_to(sys.stdout), copy_to(sys.stderr), signals)
    if outcome.error:
        say(f"error: {outcome.error}")
    return outcome.exit_code


def _prepare_all(request: Request) -> tuple[list[summary.Row], dict[str, Session]]:
    states = adb.attached()
    if not states:
        raise DeviceError(adb.NO_DEVICE)
    rows, sessions = [summary.Row(serial) for serial in sorted(states)], {}
    first_serials: dict[object, str] = {}
    for row in list(rows):
        try:
            link = adb.Adb(row.serial, states[row.serial])
            row.device = probe_phone(link, request.target, request.remote_dir)
            first = first_serials.setdefault(phone_identity(row.device), row.serial)
            if first != row.serial:
                say(f"skipping {row.serial}, which is the same phone as {first}")
                rows.remove(row)
                continue
            sessions[row.serial] = _prepare(request, row.device)
        except UsageError:
            raise
        except DeviceError as error:
            say(f"error: {error}")
            row.outcome = Outcome(error.exit_code, str(error))
    return rows, sessions


def _run_on_all(request: Request) -> int:
    # No bundle is chosen yet, and finding a named flag's value needs no table.
    form = ["human", *CommandLine(request.words, {}).values("--output-format")][-1].lower()
    if form in ("markdown", "md", "csv", "html", "htm", "junit", "bencher", "github-benchmark"):
        raise UsageError(
            f"--all-devices prints human or json, not {form}. Each device's report comes back to "
            "reports/, and `ort_runner show` renders it in any format."
        )
    rows, sessions = _prepare_all(request)
    signals: list[int] = []

    def measure(row: summary.Row) -> None:
        stderr = _labelled_stderr(row.serial)
        row.outcome = sessions[row.serial].measure(row.stdout.extend, stderr, signals)
        if row.outcome.error:
            say(f"error: {row.outcome.error}")

    with interrupts.handled_by(signals.append), ThreadPoolExecutor(len(rows)) as pool:
        runs = [pool.submit(measure, row) for row in rows if row.serial in sessions]
        while wait(runs, POLL_SECONDS).not_done:
            pass
    for finished in runs:
        finished.result()
    if form == "json":
        print(summary.as_json(rows))
    else:
        for row in rows:
            if row.stdout:
                copy_to(sys.stdout)(f"== {printable(row.serial)}\n".encode() + row.stdout + b"\n")
        print(summary.as_table(rows))
    return max(row.outcome.exit_code for row in rows)


def run(request: Request) -> int:
    target = request.target
    if target == "android" or target in ANDROID_ABIS:
        if request.all_devices:
            return _run_on_all(request)
        states = adb.attached()
        serial = adb.choose_serial(states, request.serial or os.environ.get("ANDROID_SERIAL"))
        phone = probe_phone(adb.Adb(serial, states[serial]), target, request.remote_dir)
        return _run_on_one(request, phone)
    if target not in TARGETS and not target.startswith("ssh://"):
        raise UsageError(
            f"'{target}' is not a target. Use android, ssh://[user@]host[:port], "
            f"or one of {', '.join(TARGETS)}."
        )
    if request.serial or request.all_devices:
        raise UsageError(f"--serial and --all-devices choose Android devices, not {target}")
    if target.startswith("ssh://"):
        with ssh.connect(target) as link:
            return _run_on_one(request, probe_board(link, request.remote_dir))
    where = "this computer"
    if request.qnn_libs or request.remote_dir:
        raise UsageError(f"--qnn-libs and --remote-dir are for devices; {target} is {where}")
    bundle, _ = _bundle(request, target, where, local.emulation(target))
    local.become_runner(target, bundle, request.words)
