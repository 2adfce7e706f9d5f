"""One run on one device: plan, send, measure, bring back."""

from __future__ import annotations

import functools
import json
import re
import secrets
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ort_device import qnn, results, sync, wildcards
from ort_device.bundles import HELPER_FOLDER, TRACT_LIBRARY, Bundle
from ort_device.console import say
from ort_device.converting import Converter
from ort_device.device import Device, guard_against_emulation
from ort_device.errors import DeviceError, UsageError
from ort_device.live import LiveRun, Sink, run_script
from ort_device.memo import path_key
from ort_device.needs import Needs, ask, environment
from ort_device.plan import WRITTEN, Files, Plan, files_under
from ort_device.targets import program_name

COULD_NOT_START = (126, 127)
KEPT = "What the run saved stays on the device, and the next run there brings it back."
# A suite of model folders takes about ten on a new device, and a repeated command takes one.
MOST_ROUNDS = 100


@dataclass
class Outcome:
    exit_code: int
    error: str | None = None
    report: Path | None = None


class Session:
    """Making one sends all that the command needs."""

    def __init__(
        self,
        device: Device,
        bundle: Bundle,
        words: list[str],
        qnn_libs: Path | None,
        is_one_of_several: bool,
    ) -> None:
        self.device = device
        self._bundle, self._words, self._qnn_libs = bundle, words, qnn_libs
        self._is_one_of_several = is_one_of_several
        self._run_folder = f"{device.root}/{results.RUNS}/{secrets.token_hex(4)}"
        command = path_key(Path.cwd() / json.dumps([words, is_one_of_several]))
        self._answers_file = f"{device.root}/answers/{command}"
        self._bundle_files = {
            name: file
            for name, file in files_under(bundle.folder).items()
            if not qnn.is_library(name) and not name.startswith(f"{HELPER_FOLDER}/")
        }
        self._plain_folder = f"bundles/{device.target}-{bundle.source}"
        self._already_sent: list[Mapping[str, Files]] = []
        self._has_changed_device = False

        earlier_runs = results.finished_runs(device)
        self._needs, self._plan = self._plan_and_send()
        self.prints_json = self._needs.has("format", "json")
        guard_against_emulation(device.link.name, device.emulation, allowed=True)
        for warning in dict.fromkeys(self._plan.warnings):
            say(f"warning: {warning}")
        if self._has_changed_device:  # That can take minutes, in which someone else may start.
            earlier_runs = results.finished_runs(device)
        for earlier in earlier_runs:
            say(f"collecting what an earlier run left on {device.link.name}")
            results.collect(device, earlier, self._plan.output_dir)

    @functools.cached_property
    def _qnn_libraries(self) -> Files:
        return qnn.libraries(self.device, self._bundle, self._qnn_libs)

    def _bundle_copy(self, needs: Needs) -> tuple[str, Files]:
        """Large libraries join a second copy of the bundle, which other runs leave alone."""
        folder, files = self._plain_folder, dict(self._bundle_files)
        if needs.has("uses", "tract"):
            folder += "-tract"
        else:
            files.pop(TRACT_LIBRARY, None)
        if needs.has("uses", "qnn") and self._qnn_libraries:
            folder += "-qnn"
            files.update(self._qnn_libraries)
        return folder, files

    def _program(self, folder: str) -> str:
        return f"{self.device.root}/{folder}/{program_name(self.device.target)}"

    def _send(self, folders: Mapping[str, Files], keeps_others: bool = False) -> bool:
        """Returns whether anything changed. Once is enough, even for a file that keeps changing."""
        if folders in self._already_sent:
            return False
        self._already_sent.append(folders)
        has_changed = sync.mirror(self.device, folders, keeps_others)
        self._has_changed_device |= has_changed
        return has_changed

    def _plan_and_send(self) -> tuple[Needs, Plan]:
        """Each round plans from what is on the device by then, until one changes nothing there."""
        planner = dict([self._bundle_copy(Needs([]))])
        own_folder = re.sub(r"[^\w-]", "_", self.device.link.name)
        program = self._program(self._plain_folder)
        answers: str | None = None
        for _ in range(MOST_ROUNDS):
            needs = ask(self.device, program, self._words, self._answers_file, answers)
            words, answers = self._words, None
            if sys.platform == "win32":
                self._words = wildcards.expanded(words, needs)
            if self._words != words:
                continue
            plan = Plan(needs, words, self.device.root, own_folder, self._is_one_of_several)
            if needs.lines and plan.answers != needs.answers:
                answers = plan.answers
                continue
            if plan.first and self._send(plan.first, keeps_others=True):
                continue
            try:
                self._check(needs, plan)
            except DeviceError:
                # An earlier program or model that is still on the device may be the cause.
                if self._send(planner) or sync.remove_outdated(self.device, plan.folders):
                    continue
                raise
            if not self._send({**planner, **dict([self._bundle_copy(needs)]), **plan.folders}):
                return needs, plan
        raise DeviceError("the model's folder keeps changing. Try again once it is written.")

    def _why_there_is_no_plan(self, needs: Needs, plan: Plan) -> DeviceError:
        name = self.device.link.name
        if needs.exit_code in COULD_NOT_START:
            return DeviceError(
                f"{name} could not start the program: {needs.error}\nIt needs a system that suits "
                f"{self.device.target} (on Linux, one with glibc). Its folder must also allow "
                "programs to run; --remote-dir chooses another folder."
            )
        if needs.exit_code not in (0, UsageError.exit_code):
            return DeviceError(f"ort_runner ended with {needs.exit_code} on {name}: {needs.error}")
        if needs.lines:
            return UsageError(plan.in_the_users_terms(needs.error))
        return DeviceError(
            f"{self._bundle.label} is too old or too new for this ort_device. Run `ort_device "
            f"fetch` or `./dev build {self.device.target}`, or install ort_device from the "
            "bundle's own release."
        )

    def _check(self, needs: Needs, plan: Plan) -> None:
        if plan.refusal or needs.exit_code or not needs.lines:
            raise plan.refusal or self._why_there_is_no_plan(needs, plan)
        if needs.has("timed"):
            guard_against_emulation(self.device.link.name, self.device.emulation, allowed=False)
        if self._is_one_of_several and needs.has("format", "other"):
            raise UsageError(
                "--all-devices prints only the formats human and json. Each device's report comes "
                "back to reports/, and `ort_runner show` renders it in any format."
            )
        plan.check_what_comes_back()

    def measure(self, stdout: Sink, stderr: Sink, signals: Sequence[int]) -> Outcome:
        device, plan = self.device, self._plan
        folder, _ = self._bundle_copy(self._needs)
        variables = device.environment | self._bundle.environment()
        variables |= environment(self._answers_file)
        if folder.endswith("-qnn"):
            variables.update(qnn.environment(f"{device.root}/{folder}"))
        elif device.target.startswith("android"):
            variables["LD_LIBRARY_PATH"] = f"{device.root}/{folder}"
        converter = Converter(device, self._run_folder, plan)
        live = LiveRun(device.link, stdout, stderr, converter.answer_soon)
        variables["ORT_RUNNER_HOST_MARK"] = live.mark
        command = [self._program(folder), *self._words]
        script = run_script(live.mark, self._run_folder, len(plan.written), variables, command)
        outcome = Outcome(0)
        try:
            with converter.serving():
                outcome.exit_code = live.run(script, signals)
            files = results.collect(device, self._run_folder, plan.output_dir, plan.written)
            saved = (f for f in files if f.parent.name == "reports" and f.suffix == ".json")
            outcome.report = plan.report if plan.report in files else next(saved, None)
            folders = {place: path for place, path in plan.models.items() if path.is_dir()}
            folders |= {
                f"{self._run_folder}/{WRITTEN}/{number}/{path.name}": path.absolute()
                for number, path in enumerate(plan.written)
                if path == plan.output
            }
            if folders and outcome.report:
                results.name_local_folders(outcome.report, folders)
        except (DeviceError, OSError) as error:
            failure = 128 + signals[0] if signals else DeviceError.exit_code
            return Outcome(outcome.exit_code or failure, f"{error}\n{KEPT}")
        return outcome

    def run_program(self, words: Sequence[str], files: Files) -> str:
        """Runs a command that measures nothing, beside these files. Returns its stdout."""
        sync.mirror(self.device, {"shown": files})
        command = shlex.join([self._program(self._plain_folder), *words])
        return self.device.link.shell(f"cd {shlex.quote(self.device.root)}/shown; {command}")
