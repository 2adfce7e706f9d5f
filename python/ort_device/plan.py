"""Turns a command line for this machine into one for the device, with the files that it needs."""

from __future__ import annotations

import os
import posixpath
import shlex
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from ort_device import external_data
from ort_device.console import say
from ort_device.errors import UsageError
from ort_device.flags import CommandLine, Role, variation
from ort_device.memo import path_key, remembered

ON_DEVICE = "device:"
MOST_FILES_IN_A_FOLDER = 10_000
CONFIGURATION = ("preprocessor_config.json", "processor_config.json", "config.json")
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


def _with_configuration(model: Path) -> tuple[str, Files]:
    """The model's name on the device, and its files with those that can state its sizes."""
    is_hub_export = model.parent.name == "onnx"
    below = "onnx/" if is_hub_export else ""
    beside = (f"{model.name}.json", f"{model.stem}.json", *CONFIGURATION)
    stating = {below + name: model.parent / name for name in beside}
    if is_hub_export:
        stating |= {name: model.parent.parent / name for name in CONFIGURATION}
    files = {below + name: file for name, file in _model_files(model).items()}
    return below + model.name, files | {n: file for n, file in stating.items() if file.is_file()}


def _require_writable(folder: Path, flag: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(
            f"results could not be saved in {folder.absolute()} ({error.strerror}); "
            f"choose another place with {flag}"
        ) from None


class _Planner:
    def __init__(self, command: CommandLine, root: str, run_folder: str) -> None:
        self.plan = Plan()
        self._command = command
        self._read: dict[Path, str] = {}  # a real path -> what names it
        self._to_write: list[tuple[str, Path]] = []
        self._root, self._run_folder = root, run_folder

    def device_words(self, command: CommandLine) -> list[str]:
        words = []
        for argument in command.arguments:
            if argument.role and argument.value is not None:
                value = self.device_value(argument.flag or "model", argument.role, argument.value)
                argument = replace(argument, value=value)
            words += argument.words()
        return words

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
        if role is Role.OUTPUT_DIR:
            self.plan.output_dir = path
            return f"{self._run_folder}/{OUTPUT}"
        if role is Role.WRITTEN:
            return self._written(flag, path)
        if value.startswith(ON_DEVICE):
            return value.removeprefix(ON_DEVICE)
        if role is Role.READ_IF_FILE and not os.path.isfile(path):
            return value
        return self._sent(flag, role, path)

    def _written(self, flag: str, path: Path) -> str:
        if path.is_dir():
            raise UsageError(f"{flag}: {path} is a folder; name a file")
        _require_writable(path.parent, flag)
        self.plan.written.append(path)
        self._to_write.append((flag, path))
        return f"{self._run_folder}/{WRITTEN}/{len(self.plan.written) - 1}/{path.name}"

    def _sent(self, flag: str, role: Role, path: Path) -> str:
        if path.is_dir() and role is Role.READ:
            path = path.resolve()
            sent_as = path.name
            files = {f"{path.name}/{name}": file for name, file in files_under(path).items()}
            if not files:
                raise UsageError(f"{flag}: the folder {path} holds no files")
        elif path.is_file():
            path = path.parent.resolve() / path.name
            sent_as, files = path.name, {path.name: path}
            if role is Role.MODEL:
                sent_as, files = _with_configuration(path)
            owner = "the model" if role is Role.MODEL else flag
            self._read.update({file.resolve(): owner for file in files.values()})
        else:
            problem = "is not a file" if path.exists() else "does not exist"
            raise UsageError(f"{flag}: {path} {problem} on this computer")
        # A folder for each local path: equal names cannot collide, and an edit replaces the copy.
        folder = f"files/{path_key(path)}"
        # The report of a file that is just called "model" is named after the folders above it.
        is_nameless = role is Role.MODEL and path.stem.lower() == "model"
        parents = path.parts[1:-1][-NAMING_FOLDERS:] if is_nameless else ()
        above = "".join(f"{name}/" for name in parents[: len(parents) - sent_as.count("/")])
        self.plan.folders.setdefault(folder, {}).update({above + n: f for n, f in files.items()})
        return f"{self._root}/{folder}/{above}{sent_as}"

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


def make_plan(command: CommandLine, root: str, run_folder: str) -> Plan:
    planner = _Planner(command, root, run_folder)
    planner.plan.words = planner.device_words(command)
    planner.refuse_overwriting()
    _warn_of_a_stranded_context(command)
    _require_writable(planner.plan.output_dir, "--output-dir")
    return planner.plan
