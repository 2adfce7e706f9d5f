"""Answers the program's questions about this computer's files, and places them on the device."""

from __future__ import annotations

import json
import os
import posixpath
import re
import secrets
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from ort_device import helper
from ort_device.errors import DeviceError, UsageError
from ort_device.memo import path_key
from ort_device.needs import BETWEEN_FIELDS, Line, Needs, answers_text

MOST_FILES_IN_A_FOLDER = 10_000
# A report may be named after a folder above its model. A hub's cache needs the most of them:
# models--OWNER--NAME/snapshots/REVISION/onnx/model.onnx
NAMING_FOLDERS = 4
# Below a run's folder on the device.
OUTPUT, WRITTEN = "out", "written"

Files = dict[str, Path]  # a relative name on the device -> the local file


def files_under(folder: Path, most: int | None = MOST_FILES_IN_A_FOLDER) -> Files:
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
        if most and len(files) > most:
            raise UsageError(f"{folder} holds over {most} files; name a smaller folder")
    return files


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
    """--report's file stays on this computer, so ort_runner cannot guard it."""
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


def _names_in(folder: Path) -> list[str]:
    entries = folder.iterdir() if folder.is_dir() else ()
    names = (entry.name + "/" * os.path.isdir(entry) for entry in entries)
    return sorted(name for name in names if not re.search(f"^[.]|[\n{BETWEEN_FIELDS}]", name))


def leaves_its_folder(name: str) -> bool:
    # Windows' rules know both separators and drive letters, so they serve every host.
    path = PureWindowsPath(posixpath.normpath(name))
    return bool(path.anchor) or ".." in path.parts


def _is_among(words: Sequence[str], path: str) -> bool:
    """Whether the user wrote the path, as a word or as a part of one."""
    if path in words:
        return True
    command, path = (re.sub(r"""['"\\]""", "", text) for text in (" ".join(words), path))
    return bool(re.search(rf"(^|[\s=,]){re.escape(path)}($|[\s,])", command))


class Plan:
    """`own_folder` keeps a device's files apart from those of other devices."""

    def __init__(
        self,
        needs: Needs,
        words: Sequence[str],
        root: str,
        own_folder: str,
        is_one_of_several: bool,
    ) -> None:
        self.folders: dict[str, Files] = {}  # relative to the device's root
        self.first: dict[str, Files] = {}  # those of their files that decide which others go
        self.output_dir = Path()
        self.written: list[Path] = []  # number n goes to WRITTEN/n/ on the device
        self.report: Path | None = None
        self.output: Path | None = None  # of optimize, which may be a folder
        self.warnings: list[str] = []
        self.refusal: DeviceError | None = None  # not raised, as the plan may be out of date
        self.models: dict[str, Path] = {}  # by their places on the device
        self._words, self._root, self._is_history = words, root, needs.has("history")
        self._own_folder, self._is_one_of_several = own_folder, is_one_of_several
        self._suite: Path | None = None
        self._benchmark = ""
        self._spellings: dict[str, str] = {}  # by place
        self._places: dict[Path, str] = {}  # by real path
        self._read: dict[Path, str] = {}  # a real path -> what names it
        self._helpers_folders: set[Path] = set()
        self._to_write: list[tuple[str, Path]] = []
        answers: dict[Line, Sequence[str]] = {}
        try:
            # Labels go last. If they lie among the samples, a second copy would pass for a sample.
            for line in sorted(needs.lines, key=lambda line: line[:2] == ("path", "read_if_file")):
                if line not in answers and (answer := self._take(*line)) is not None:
                    answers[line] = answer
        except DeviceError as error:
            where = f"in '{self._benchmark}', " if self._benchmark else ""
            self.refusal = type(error)(f"{where}{error}")
        self.answers = answers_text(answers)

    def in_the_users_terms(self, text: str) -> str:
        for place in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(place, self._spellings[place].rstrip("/"))
        return text

    def _take(self, what: str, *fields: str) -> Sequence[str] | None:
        """Returns the answer, if the line is a question."""
        if what == "path":
            return self._answer_path(*fields)
        if what == "holds":
            path = self._named_path(*fields)
            return (
                ["folder", *_names_in(path)]
                if path.is_dir()
                else ["file" if path.exists() else "none"]
            )
        if what == "helper":
            return self._ask_helper(*fields)
        # A model that is not among ours comes from an old answer, which this plan corrects.
        if what == "names" and fields[0] in self.models:
            model, name = fields
            return [] if leaves_its_folder(name) else _names_in(self.models[model] / name)
        if what in ("first", "graph", "data", "config") and fields[0] in self.models:
            self._add_to_model(what, *fields)
        elif what == "benchmark":
            self._benchmark = fields[0]
        elif what == "fails":
            self._fail(self.in_the_users_terms(fields[0]))
        elif what == "warning":
            self.warnings.append(fields[0])
        return None

    def _fail(self, message: str) -> None:
        """In a suite, the other benchmarks still run."""
        if not self._benchmark:
            raise UsageError(message)
        self.warnings.append(f"'{self._benchmark}' will fail: {message}")

    def _named_path(self, start: str, spelling: str) -> Path:
        # The shell leaves a tilde after `=` alone.
        path = Path(os.path.expanduser(spelling))
        if start and self._suite:
            return self._suite.parent / path
        if not _is_among(self._words, spelling) and not self._is_helpers(path):
            raise DeviceError(f"the device asked for '{spelling}', which the command does not name")
        return path

    def _is_helpers(self, path: Path) -> bool:
        return ".." not in path.parts and not self._helpers_folders.isdisjoint(
            (path, *path.parents)
        )

    def model_file(self, place: str) -> Path | None:
        for model, path in self.models.items():
            name = posixpath.relpath(place, model)
            if not leaves_its_folder(name):
                return path / name
        return None

    def _ask_helper(self, start: str, text: str) -> list[str]:
        request = json.loads(text)
        folder = self._suite.parent if start and self._suite else Path()
        if request["action"] == "hub":
            if not (start and self._suite) and f"hf://{request['repo']}" not in " ".join(
                self._words
            ):
                raise DeviceError(
                    f"the device asked for {request['repo']}, which the command does not name"
                )
        else:
            flags = request["flags"]
            paths = *request["data"], request["labels"], flags["processor"], flags["preprocess"]
            for spelling in filter(None, paths):
                self._named_path(start, spelling)
            # For a model of the device's own, the flags must say how.
            request["model"] = str(self.model_file(request["model"]) or request["model"])
        reply = helper.ask(json.dumps(request), folder)
        if made := json.loads(reply).get("folder"):
            self._helpers_folders |= {Path(made), Path(made).resolve()}
        return [reply]

    def _answer_path(self, role: str, flag: str, start: str, spelling: str) -> tuple[str, str]:
        """The place on the device, and whether a file or a folder is sent there."""
        path = self._named_path(start, spelling)
        if role == "for_helper":
            return str(path.absolute()), ""
        if role == "output_dir":
            self.output_dir = path
            return f"../{OUTPUT}", ""
        if role == "written":
            return self._place_written(flag, path), ""
        if flag == "--baseline" and (own := path.parent / self._own_folder / path.name).is_file():
            path = own
        is_labels_folder = flag == "--labels" and os.path.isdir(path)
        if role == "read_if_file" and not os.path.isfile(path) and not is_labels_folder:
            return spelling, ""
        is_folder = os.path.isdir(path) and role != "suite"
        if not is_folder and not os.path.isfile(path):
            problem = "is not a file" if os.path.exists(path) else "does not exist"
            self._fail(f"{flag}: {path} {problem} on this computer")
            return f"{self._root}/missing/{path.name}", ""
        place = self._place_read(role, flag, path)
        self._spellings[place] = spelling
        if role == "suite":
            self._suite = path
        return place, "folder" if is_folder else "file"

    def _place_written(self, flag: str, path: Path) -> str:
        if self._is_one_of_several:
            path = path.parent / self._own_folder / path.name
        if flag == "--report":
            path = path.resolve() if path.is_symlink() else path
            self.report = None if self._is_history else path
        if flag == "--output":
            self.output = path
        self._to_write.append((flag, path))
        self.written.append(path)
        return f"../{WRITTEN}/{len(self.written) - 1}/{path.name}"

    def _place_read(self, role: str, flag: str, path: Path) -> str:
        # A link keeps its own name and neighbours: in a Hugging Face cache its target has neither.
        path = path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
        if role == "read_if_file" and path.resolve() in self._places:
            return self._places[path.resolve()]
        names = path.parts[1:][-NAMING_FOLDERS - 1 :] if role == "model" else [path.name]
        # A folder for each local path: equal names cannot collide, and an edit replaces the copy.
        place = "/".join([self._root, "files", path_key(path), *names])
        if role == "model":
            self.models[place] = path
            return place
        most = None if self._is_helpers(path) else MOST_FILES_IN_A_FOLDER
        files = files_under(path, most) if path.is_dir() else {"": path}
        if not files:
            self._fail(f"{flag}: the folder {path} holds no files")
        for name, file in files.items():
            self._add(f"{place}/{name}", file, flag, is_first=role == "suite")
        return place

    def _add_to_model(self, what: str, model: str, name: str) -> None:
        path, name = self.models[model], posixpath.normpath(name)
        place, folder = (model, path) if path.is_dir() else (posixpath.dirname(model), path.parent)
        is_config = what in ("first", "config") and name.endswith(".json")
        if leaves_its_folder(name.removeprefix("../") if is_config else name):
            self.warnings.append(f"not sending '{name}', which is outside the model's folder")
        elif os.path.isfile(file := Path(os.path.normpath(folder / name))):
            self._add(f"{place}/{name}", file, "the model", is_first=what == "first")
        elif not is_config:
            self.warnings.append(f"the model's file {file} is missing")

    def _add(self, place: str, file: Path, owner: str, is_first: bool) -> None:
        _, key, name = posixpath.normpath(place.removeprefix(f"{self._root}/")).split("/", 2)
        for folders in (self.folders, self.first) if is_first else (self.folders,):
            folders.setdefault(f"files/{key}", {})[name] = file
        real = file.resolve()
        self._read[real], self._places[real] = owner, f"{self._root}/files/{key}/{name}"

    def _check_output(self, path: Path) -> None:
        """It may replace a model that optimize wrote before, and nothing else."""
        names = {file.name for files in self.folders.values() for file in files.values()}
        names |= {f"{name}.data" for name in names}
        side_file = path.with_name(f"{path.name}.data")
        is_folder = path.is_dir() and path.suffix.lower() != ".onnx"
        for file in files_under(path).values() if is_folder else (path, side_file):
            if owner := self._read.get(file.resolve()):
                lost = f"a file of {owner}"
            elif is_folder and file.name not in names:
                lost = f"a folder with other files, such as '{file.name}'"
            elif file == side_file and file.exists():
                lost = f"{file.name}, which may hold another model's weights"
            elif file == path and file.exists() and not (file.is_file() and file.suffix == ".onnx"):
                lost = "a file that is no model"
            else:
                continue
            raise UsageError(f"--output {path} would overwrite {lost}. Name another place.")

    def check_what_comes_back(self) -> None:
        """ort_runner cannot: on the device, each of these files has a new folder of its own."""
        owners = dict(self._read)
        for flag, path in self._to_write:
            if flag == "--output":
                self._check_output(path)
            elif path.exists() and not path.is_file():
                kind = "a folder" if path.is_dir() else "a pipe or a device"
                raise UsageError(f"{flag}: {path} is {kind}. Name a file.")
            owner = owners.setdefault(path.resolve(), flag)
            lost = _what_would_be_lost(path, self._is_history) if flag == "--report" else None
            if lost := f"a file of {owner}" if owner != flag else lost:
                raise UsageError(f"{flag} {path} would overwrite {lost}. Name another file.")
            _require_writable(path.parent, flag)
        _require_writable(self.output_dir, "--output-dir")
