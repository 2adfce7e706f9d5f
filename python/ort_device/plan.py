"""Turns a command line for this machine into one for the device, with the files that it needs."""

from __future__ import annotations

import os
import posixpath
import secrets
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from ort_device import external_data, model_folder
from ort_device.console import say
from ort_device.errors import UsageError
from ort_device.flags import MODEL_FLAG, CommandLine, Role, variation
from ort_device.memo import path_key, remembered

ON_DEVICE = "device:"
MOST_FILES_IN_A_FOLDER = 10_000
CONFIGURATION = (
    "preprocessor_config.json",
    "processor_config.json",
    "config.json",
    "generation_config.json",
    model_folder.GENAI_CONFIG,
)
NAMING_FOLDERS = 4  # as many as in a hub's models--OWNER--NAME/snapshots/REVISION/onnx/
# Below a run's folder on the device.
OUTPUT, WRITTEN = "out", "written"

Files = dict[str, Path]  # a relative name on the device -> the local file


@dataclass
class Plan:
    words: list[str] = field(default_factory=list)
    folders: dict[str, Files] = field(default_factory=dict)  # relative to the device's root
    output_dir: Path = Path()
    written: list[Path] = field(default_factory=list)  # number n goes to WRITTEN/n/ on the device
    report: Path | None = None
    model_folders: dict[str, Path] = field(default_factory=dict)  # by their paths on the device
    suite: str | None = None  # its file on the device
    # By flag and by value in that file, the value on the device.
    suite_paths: dict[str, dict[str, str]] = field(default_factory=dict)


def files_under(folder: Path) -> Files:
    files: Files = {}
    ancestors: dict[str, tuple[Path, ...]] = {str(folder): ()}
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        real, above = Path(parent).resolve(), ancestors[parent]
        if real in above:  # a link back up the tree
            subfolders.clear()
            continue
        ancestors.update({os.path.join(parent, name): (*above, real) for name in subfolders})
        paths = (Path(parent, name) for name in sorted(names))
        files.update({p.relative_to(folder).as_posix(): p for p in paths if p.is_file()})
        if len(files) > MOST_FILES_IN_A_FOLDER:
            raise UsageError(
                f"{folder} holds over {MOST_FILES_IN_A_FOLDER} files; name a smaller folder"
            )
    return files


def _model_files(model: Path) -> Files:
    files = {model.name: model}
    for location in remembered(external_data.locations, model):
        name = posixpath.normpath(location)
        # Windows rules know both separators and drive letters, so they serve every host.
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            say(f"warning: not sending external data '{location}', outside the model's folder")
        elif os.path.isfile(model.parent / name):
            # Beside the name that was given: in a Hugging Face cache the link's target has no kin.
            files[name] = model.parent / name
        else:
            say(f"warning: the model's external data {model.parent / name} is missing")
    return files


def _with_configuration(models: list[Path], folder: Path) -> tuple[str, Files]:
    """The folder's place on the device, and the models' files with those that describe them."""
    top = folder.parent if folder.name == model_folder.EXPORTS else folder
    files = [model.parent / name for model in models for name in _model_files(model)]
    stating = [m.with_name(f"{name}.json") for m in models for name in (m.name, m.stem)]
    places = (top, folder, *(model.parent for model in models))
    stating += [place / name for place in places for name in CONFIGURATION]
    files += [file for file in stating if file.is_file()]
    below = "" if top == folder else f"{folder.name}/"
    return below, {file.relative_to(top).as_posix(): file for file in files}


def _require_writable(folder: Path, flag: str) -> None:
    # Not tempfile, which on Windows answers a refusal by trying two billion other names.
    probe = folder / f".ort_device-{secrets.token_hex(4)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise UsageError(
            f"results could not be saved in {folder.absolute()} ({error.strerror}); "
            f"choose another place with {flag}"
        ) from None


def _what_would_be_lost(report: Path, is_history: bool) -> str | None:
    """As ort_runner judges --report's file, which it cannot see from the device."""
    if not report.is_file() or report.stat().st_size == 0:
        return None
    with report.open("rb") as file:
        head = file.read(128)
    if b'"schema_version":' in head:
        is_measurement = b'"kind": "history"' not in head
        return "the report of a measurement" if is_history and is_measurement else None
    if report.resolve().suffix.lower() != ".json":
        return "a file that is no report"
    has_model = any(report.with_suffix(suffix).is_file() for suffix in ("", ".onnx", ".ort"))
    return "a file of a model" if has_model or report.name.endswith("config.json") else None


class _Planner:
    def __init__(self, command: CommandLine, root: str, run_folder: str, subfolder: str) -> None:
        self.plan = Plan()
        self._subfolder = subfolder
        self._suite_folder = Path()
        self._benchmark: str | None = None  # whose paths start in that folder
        self._command = command
        self._read: dict[Path, str] = {}  # a real path -> what names it
        self._to_write: list[tuple[str, Path]] = []
        self._root, self._run_folder = root, run_folder

    def device_words(self, command: CommandLine) -> list[str]:
        words = []
        for argument in command.arguments:
            if argument.role and argument.value is not None:
                value = self.device_value(argument.flag or "model", argument.role, argument.value)
                if argument.role is Role.REPORT and command is self._command:
                    continue
                argument = replace(argument, value=value)
            words += argument.words()
        return words

    def add_benchmark(self, name: str, command: CommandLine) -> None:
        self._benchmark, self._command = name, command
        for argument in command.arguments:
            if not (argument.flag and argument.role and argument.value):
                continue
            try:
                value = self.device_value(argument.flag, argument.role, argument.value)
            except UsageError as error:
                raise UsageError(f"in '{name}', {error}") from None
            self.plan.suite_paths.setdefault(argument.flag, {})[argument.value] = value

    def _varied(self, text: str) -> str:
        flag, head, values = variation(text)
        role = self._command.role(flag)
        if role is None:
            return text
        # In `input:x=a.npy,b.npy` the name has been split off already.
        role = Role.READ if role is Role.NAMED_READ else role
        return head + ",".join(
            v if v == "default" else self.device_value(flag, role, v) for v in values
        )

    def device_value(self, flag: str, role: Role, value: str) -> str:
        if role is Role.CASE:
            return shlex.join(self.device_words(self._command.case(value)))
        if role is Role.VARIATION:
            return self._varied(value)
        if role is Role.NAMED_READ:
            name, equals, file = value.partition("=")
            if not equals:
                raise UsageError(f"{flag} needs NAME=FILE, not '{value}'")
            return f"{name}={self.device_value(flag, Role.READ, file.strip())}"
        if not value:
            raise UsageError(f"{flag} was given an empty path")
        # The shell leaves a tilde after `=` alone.
        path = Path(os.path.expanduser(value))
        if self._benchmark:
            path = self._suite_folder / path
        if role is Role.OUTPUT_DIR:
            self.plan.output_dir = path
            return f"{self._run_folder}/{OUTPUT}"
        if role in (Role.WRITTEN, Role.REPORT):
            self._claim(flag, path)
        if role is Role.REPORT:
            self.plan.report = path
            return value
        if role is Role.WRITTEN:
            return self._written(path)
        if value.startswith(ON_DEVICE):
            return value.removeprefix(ON_DEVICE)
        if role is Role.MODEL and path.is_dir():
            try:
                return self._sent_model_folder(value, path)
            except UsageError as error:
                return self._failing_alone(path, error)
        if flag == "--baseline" and (own := path.parent / self._subfolder / path.name).is_file():
            self._read[path.resolve()] = flag
            path = own
        if role is Role.READ_IF_FILE and not os.path.isfile(path):
            return value
        if role is Role.SUITE:
            self._suite_folder, self.plan.suite = path.parent, self._sent("suite", role, path)
            return self.plan.suite
        if self._benchmark and not path.exists():
            return self._failing_alone(path, UsageError(f"{path} does not exist on this computer"))
        return self._sent(flag, role, path)

    def _failing_alone(self, path: Path, error: UsageError) -> str:
        """In a suite, the other benchmarks still run."""
        if not self._benchmark:
            raise error
        say(f"warning: '{self._benchmark}' will fail: {error}")
        return f"{self._root}/missing/{path.name}"

    def _claim(self, flag: str, path: Path) -> None:
        if path.is_dir():
            raise UsageError(f"{flag}: {path} is a folder; name a file")
        if path.exists() and not path.is_file():
            raise UsageError(f"{flag}: {path} is a pipe or a device; name a file")
        is_history = self._command.words[:1] == ["history"]
        if flag == "--report" and (lost := _what_would_be_lost(path, is_history)):
            raise UsageError(f"{flag} {path} would overwrite {lost}; name another")
        _require_writable(path.parent, flag)
        self._to_write.append((flag, path))

    def _written(self, path: Path) -> str:
        self.plan.written.append(path)
        return f"{self._run_folder}/{WRITTEN}/{len(self.plan.written) - 1}/{path.name}"

    def _sent(self, flag: str, role: Role, path: Path) -> str:
        if path.is_dir() and role is Role.READ:
            path = path.resolve()
            sent_as = path.name
            files = {f"{path.name}/{name}": file for name, file in files_under(path).items()}
            if not files:
                raise UsageError(f"{flag}: the folder {path} holds no files")
            self._read.update({file.resolve(): flag for file in files.values()})
        elif path.is_file():
            path = path.parent.resolve() / path.name
            sent_as, files = path.name, {path.name: path}
            if role is Role.MODEL:
                below, files = _with_configuration([path], path.parent)
                sent_as = below + path.name
            owner = "the model" if role is Role.MODEL else flag
            self._read.update({file.resolve(): owner for file in files.values()})
        else:
            problem = "is not a file" if path.exists() else "does not exist"
            raise UsageError(f"{flag}: {path} {problem} on this computer")
        # The report of a file that is just called "model" is named after the folders above it.
        is_nameless = role is Role.MODEL and path.stem.lower() == "model"
        parents = path.parts[1:-1][-NAMING_FOLDERS:] if is_nameless else ()
        above = "".join(f"{name}/" for name in parents[: len(parents) - sent_as.count("/")])
        return self._placed(path, above, files) + sent_as

    def _sent_model_folder(self, named: str, path: Path) -> str:
        path = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
        graphs = [
            graph
            for case in self._command.choices(("--variant", "--decoder"))
            if case.get(MODEL_FLAG) == named
            for graph in model_folder.graphs(path, case.get("--variant"), case.get("--decoder"))
        ]
        below, files = _with_configuration(list(dict.fromkeys(graphs)), path)
        self._read.update({file.resolve(): "the model" for file in files.values()})
        names = path.parts[1:][-NAMING_FOLDERS:]
        above = "".join(f"{name}/" for name in names[: len(names) - below.count("/")])
        on_device = (self._placed(path, above, files) + below).rstrip("/")
        self.plan.model_folders[on_device] = path
        return on_device

    def _placed(self, path: Path, above: str, files: Files) -> str:
        # A folder for each local path: equal names cannot collide, and an edit replaces the copy.
        folder = f"files/{path_key(path)}"
        self.plan.folders.setdefault(folder, {}).update({above + n: f for n, f in files.items()})
        return f"{self._root}/{folder}/{above}"

    def refuse_overwriting(self) -> None:
        """ort_runner cannot see this: on the device, each of these files has its own folder."""
        owners = dict(self._read)
        for flag, path in self._to_write:
            owner = owners.setdefault(path.resolve(), flag)
            if owner != flag:
                raise UsageError(f"{flag} {path} would overwrite a file of {owner}; name another")


def _warn_of_a_stranded_context(command: CommandLine) -> None:
    entries = dict(entry.partition("=")[::2] for entry in command.values("--session-config"))
    is_named = "ep.context_file_path" in entries or command.values("--compiled-model-path")
    if entries.get("ep.context_enable") == "1" and not is_named:
        say(
            "warning: ep.context_enable=1 leaves the compiled model on the device; "
            "--compiled-model-path FILE brings it back"
        )


def make_plan(
    command: CommandLine,
    root: str,
    run_folder: str,
    benchmarks: Mapping[str, CommandLine] | None = None,
    subfolder: str = "",
) -> Plan:
    """`subfolder` is where --all-devices keeps this device's own baseline."""
    planner = _Planner(command, root, run_folder, subfolder)
    planner.plan.words = planner.device_words(command)
    for name, benchmark in (benchmarks or {}).items():
        planner.add_benchmark(name, benchmark)
    planner.refuse_overwriting()
    for measuring in benchmarks.values() if benchmarks else [command]:
        _warn_of_a_stranded_context(measuring)
    _require_writable(planner.plan.output_dir, "--output-dir")
    return planner.plan
