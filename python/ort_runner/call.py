"""One call of a command: arguments in, and a result, warnings or an exception out."""

from __future__ import annotations

import re
import shutil
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ort_device import settings
from ort_runner import program
from ort_runner.arguments import Arguments
from ort_runner.errors import Error, ReportWarning, RunError
from ort_runner.process import Finished
from ort_runner.program import Program
from ort_runner.results import Result
from ort_runner.scratch import Scratch
from ort_runner.tracebacks import is_ours

__tracebackhide__ = is_ours

COMMANDS = {"measure": [], "load": ["show"]}  # the others have their function's name
PROGRESS = {None: "off", False: "off", True: "lines"}
BROUGHT_BACK = re.compile(r"^ort_device: saved (.*) \(from .*\)$", re.MULTILINE)


def warn(messages: Sequence[str], depth: int) -> None:
    for message in dict.fromkeys(messages):
        warnings.warn(message, ReportWarning, stacklevel=depth + 2)


def _programs(
    function: str, target: str | None, flags: dict[str, Any], scratch: Scratch
) -> tuple[Program, Program]:
    """What measures, and what answers questions. Takes ort_device's own keywords from `flags`."""
    if target is None:
        return (here := program.on_this_computer()), here
    table = program.device_flags()
    own = {keyword: flags.pop(keyword) for keyword in table if keyword in flags}
    device = program.on_device(target, [])
    device = program.on_device(target, Arguments(function, table, device, scratch).words(own))
    try:
        return device, program.on_this_computer()
    except Error:  # This computer may have no program of its own.
        return device, device


def _saved_report(finished: Finished, is_remote: bool) -> Path | None:
    """The file whose text came on stdout. A device may also return the reports of earlier runs."""
    named = BROUGHT_BACK.findall(finished.stderr) if is_remote else []
    for name in reversed([*finished.said("report"), *named]):
        file = Path(name.partition("\n")[0])
        if (
            file.suffix == ".json"
            and file.is_file()
            and file.read_bytes() == finished.stdout.encode()
        ):
            return file.absolute()
    return None


def _rescue_earlier_runs(output: Path, own: Path | None) -> list[str]:
    """ort_device has removed these from the device, so they must not go with our folder."""
    if not (set(output.glob("reports/*")) - {own} or (output / "recovered").exists()):
        return []
    settings.cache_folder().mkdir(parents=True, exist_ok=True)
    kept = tempfile.mkdtemp(prefix="recovered-", dir=settings.cache_folder())
    shutil.copytree(output, kept, dirs_exist_ok=True)
    return [f"the device held results of an earlier run, which are now in {kept}"]


def _result(finished: Finished, reader: Program) -> Result | None:
    try:
        return Result(finished.stdout, reader)
    except ValueError:
        return None


def _cautions(finished: Finished, result: Result | None) -> list[str]:
    said = [message.partition("\n")[0] for message in finished.said("warning")]
    if finished.exit_code != 0 or result is None:
        return said
    for gate in getattr(result, "gates", ()):
        if gate.outcome == "not settled" and not any(gate.message in text for text in said):
            said.append(
                f"{gate.flag} is not settled: {gate.message} (it passes only because it is lenient)"
            )
    return said


def _failure(finished: Finished, result: Result | None) -> Error:
    error = finished.error() if finished.exit_code else RunError("ort_runner printed no report")
    error.result = result
    return error


def call(
    function: str, files: Sequence[Any], target: str | None, keywords: Mapping[str, Any]
) -> Result:
    command, flags = COMMANDS.get(function, [function]), dict(keywords)
    with Scratch() as scratch:
        measurer, reader = _programs(function, target, flags, scratch)
        table = reader.flags(command)
        output = scratch.folder / "output"
        is_kept = flags.get("output_dir") is not None
        if "output_dir" in table and not is_kept:
            flags["output_dir"] = output
        if "progress" in table:
            flags["progress"] = PROGRESS.get(flags.get("progress"), flags.get("progress"))
        arguments = Arguments(function, table, reader, scratch)
        words = [*command, *map(arguments.file, files), *arguments.words(flags)]
        echoes = flags.get("progress", "off") != "off"
        finished = measurer.run([*words, "--output-format", "json"], echoes)

        result, saved = _result(finished, reader), _saved_report(finished, measurer.is_remote)
        cautions = _cautions(finished, result)
        if measurer.is_remote:
            cautions += _rescue_earlier_runs(output, saved)
        if result is not None and saved and output not in saved.parents:
            result.path = saved
        if finished.interruption:
            vars(finished.interruption)["result"] = result
            raise finished.interruption
        if result is not None and any(output.glob("ort_profiler/*")):
            scratch.keep_for(result, output)
    warn(cautions, depth=2)
    if finished.exit_code != 0 or result is None:
        raise _failure(finished, result)
    return result
