"""One run on one device: send, measure, bring back."""

from __future__ import annotations

import json
import re
import secrets
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ort_device import qnn, results, suite, sync
from ort_device.bundles import Bundle
from ort_device.console import say
from ort_device.device import Device
from ort_device.errors import DeviceError
from ort_device.flags import TRACT_LIBRARY, CommandLine
from ort_device.live import LiveRun, Sink, run_script
from ort_device.plan import files_under, make_plan
from ort_device.targets import program_name

COULD_NOT_START = (126, 127)
KEPT = "What the run saved stays on the device, and the next run there brings it back."


@dataclass
class Outcome:
    exit_code: int
    error: str | None = None
    files: list[Path] = field(default_factory=list)
    moved_report: Path | None = None

    def report_path(self) -> Path | None:
        if self.moved_report:
            return self.moved_report
        reports = (file for file in self.files if file.parent.name == "reports")
        return next((file for file in reports if file.suffix == ".json"), None)


class Session:
    def __init__(
        self,
        device: Device,
        bundle: Bundle,
        command: CommandLine,
        qnn_libs: Path | None,
        is_one_of_several: bool,
    ) -> None:
        self.device = device
        self._run_folder = f"{device.root}/{results.RUNS}/{secrets.token_hex(4)}"
        self._bundle, self._command, self._qnn_libs = bundle, command, qnn_libs
        # Several devices cannot all write the one file that a flag names.
        self._own_folder = re.sub(r"[^\w-]", "_", device.link.name)
        self._subfolder = self._own_folder if is_one_of_several else ""
        self._make_plan({})

    def _make_plan(self, benchmarks: Mapping[str, CommandLine]) -> None:
        device, bundle, commands = self.device, self._bundle, [self._command, *benchmarks.values()]
        self._plan = make_plan(
            self._command, device.root, self._run_folder, benchmarks, self._own_folder
        )
        self._written = [self._kept_apart(path) for path in self._plan.written]
        self._report = self._kept_apart(self._plan.report) if self._plan.report else None
        self._environment = {**device.environment, **bundle.environment()}

        files = {n: f for n, f in files_under(bundle.folder).items() if not qnn.is_library(n)}
        folder = f"bundles/{device.target}-{bundle.source}"
        # It is large, so it has a second copy of the bundle, which other runs leave alone.
        if any(command.needs_bundled_tract() for command in commands):
            folder += "-tract"
        else:
            files.pop(TRACT_LIBRARY, None)
        if any("qnn" in command.values("--provider") for command in commands) and (
            libraries := qnn.libraries(device, bundle, self._qnn_libs)
        ):
            # QNN looks for its parts beside each other, so they join a second copy of the bundle.
            files.update(libraries)
            folder += "-qnn"
            self._environment.update(qnn.environment(f"{device.root}/{folder}"))
        elif device.target.startswith("android"):
            self._environment["LD_LIBRARY_PATH"] = f"{device.root}/{folder}"
        self._folders = {folder: files, **self._plan.folders}
        self._program = f"{device.root}/{folder}/{program_name(device.target)}"

    def _kept_apart(self, path: Path) -> Path:
        return path.parent / self._subfolder / path.name

    def _send_files_of_suite(self, file: str) -> None:
        self._make_plan(
            suite.list_benchmarks(
                self.device, self._program, self._environment, file, self._command
            )
        )
        with tempfile.TemporaryDirectory() as scratch:
            paths = Path(scratch, "paths.json")
            paths.write_text(json.dumps(self._plan.suite_paths), encoding="utf-8")
            sync.mirror(self.device, {**self._folders, "suite": {paths.name: paths}})
        self._environment[suite.PATHS_VARIABLE] = f"{self.device.root}/suite/{paths.name}"

    def _deliver_report(self, outcome: Outcome, wanted: Path) -> None:
        report = outcome.report_path()
        if not report:
            earlier = "; the file of that name is an earlier one" if wanted.exists() else ""
            say(f"{wanted} was not written{earlier}")
            return
        try:
            results.move_report(report, wanted)
        except OSError as error:
            outcome.error = f"cannot write --report {wanted} ({error.strerror}). It is in {report}."
            outcome.exit_code = outcome.exit_code or DeviceError.exit_code
            return
        outcome.moved_report = wanted
        say(f"moved the report to {wanted}")

    def prepare(self) -> None:
        for earlier in results.finished_runs(self.device):
            say(f"collecting what an earlier run left on {self.device.link.name}")
            results.collect(self.device, earlier, self._plan.output_dir)
        sync.mirror(self.device, self._folders)
        if self._plan.suite and not self._command.is_untimed():
            self._send_files_of_suite(self._plan.suite)
        # Sending can take minutes, in which someone else may have started.
        results.finished_runs(self.device)

    def measure(self, stdout: Sink, stderr: Sink, signals: Sequence[int]) -> Outcome:
        live = LiveRun(self.device.link, stdout, stderr)
        command = [self._program, *self._plan.words]
        script = run_script(
            live.mark, self._run_folder, len(self._written), self._environment, command
        )
        outcome = Outcome(0)
        try:
            outcome.exit_code = live.run(script, signals)
            outcome.files = results.collect(
                self.device, self._run_folder, self._plan.output_dir, self._written
            )
            if self._plan.model_folders and (report := outcome.report_path()):
                results.name_local_folders(report, self._plan.model_folders)
        except (DeviceError, OSError) as error:
            failure = 128 + signals[0] if signals else DeviceError.exit_code
            return Outcome(outcome.exit_code or failure, f"{error}\n{KEPT}")
        if self._report:
            self._deliver_report(outcome, self._report)
        if outcome.exit_code in COULD_NOT_START:
            outcome.error = (
                f"{self.device.link.name} could not start {self._program}. It needs a system that "
                f"suits {self.device.target} (on Linux, glibc), and a folder that allows programs "
                "to run; --remote-dir chooses another."
            )
        return outcome
