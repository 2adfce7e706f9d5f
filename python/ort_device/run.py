"""`ort_device run`: on this computer, on one device, or on every attached phone."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from ort_device import adb, bundles, interrupts, local, needs, settings, ssh, summary
from ort_device.console import copy_to, printable, say
from ort_device.device import (
    Device,
    guard_against_emulation,
    phone_identity,
    probe_board,
    probe_phone,
)
from ort_device.errors import DeviceError, UsageError
from ort_device.live import Sink
from ort_device.session import Outcome, Session
from ort_device.targets import ANDROID_ABIS, TARGETS
from ort_device.transport import POLL_SECONDS, call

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


def _bundle(request: Request, target: str, name: str) -> bundles.Bundle:
    if request.build and request.source == bundles.BUILD:
        request.build(target)
    bundle = bundles.choose(target, request.source, request.release_url)
    say(f"{name}: {target}, source {bundle.source} ({bundle.label})")
    return bundle


def _prepare(request: Request, device: Device) -> Session:
    bundle = _bundle(request, device.target, f"{device.link.name} ({device.description})")
    return Session(device, bundle, request.words, request.qnn_libs, request.all_devices)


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
    if any(session.prints_json for session in sessions.values()):
        print(summary.as_json(rows))
    else:
        for row in rows:
            if row.stdout:
                copy_to(sys.stdout)(f"== {printable(row.serial)}\n".encode() + row.stdout + b"\n")
        print(summary.as_table(rows, list(sessions.values())))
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
    emulation = local.emulation(target)
    bundle = _bundle(request, target, where)
    if emulation:
        with contextlib.suppress(OSError):  # become_runner() says why it does not start.
            command = [*local.runner_command(target, bundle), needs.PLAN_FLAG, *request.words]
            plan = needs.lines_of(call(command, settings.deadline()).out)
            guard_against_emulation(where, emulation, allowed=("timed",) not in plan)
    local.become_runner(target, bundle, request.words)
