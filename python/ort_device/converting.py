"""Converts models on this computer for a search that is running on a device.

The program leaves each question in its run's folder and waits for the answer there, so nothing is
timed meanwhile. Host::ask_while_running in src/cli/host/ is the other end.
"""

from __future__ import annotations

import contextlib
import json
import posixpath
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from shlex import quote
from typing import Any

from ort_device import guardian, helper
from ort_device.device import Device
from ort_device.errors import DeviceError
from ort_device.plan import Plan, leaves_its_folder


class Converter:
    def __init__(self, device: Device, run_folder: str, plan: Plan) -> None:
        self._link, self._run_folder, self._plan = device.link, run_folder, plan
        self._copies: dict[str, Path] = {}  # by their places on the device
        self._cleaning = contextlib.ExitStack()
        self._folder: Path | None = None

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        with self._cleaning:
            yield

    def answer_soon(self) -> None:
        """In a thread, since the connection must go on being watched."""
        threading.Thread(target=self._answer, daemon=True).start()

    def _new_folder(self) -> Path:
        if self._folder is None:
            self._folder = Path(self._cleaning.enter_context(tempfile.TemporaryDirectory()))
            self._cleaning.enter_context(guardian.watching(self._folder))
        return Path(tempfile.mkdtemp(dir=self._folder))

    def _local(self, place: str, side_files: list[str]) -> Path:
        """Only what the device itself made has to travel."""
        if known := self._copies.get(place) or self._plan.model_file(place):
            return known
        folder = self._new_folder()
        for file in (place, *side_files):
            name = posixpath.relpath(file, posixpath.dirname(place))
            if leaves_its_folder(name):
                raise DeviceError(
                    f"refusing the device's file '{file}', outside its model's folder"
                )
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            self._link.pull(file, folder / name, int(self._link.shell(f"wc -c < {quote(file)}")))
        return self._copies.setdefault(place, folder / posixpath.basename(place))

    def _convert(self, request: dict[str, Any]) -> str:
        place = request["output"]
        output = self._new_folder() / Path(place).name
        model = self._local(request["model"], request["side_files"])
        paths = {"model": str(model), "output": str(output)}
        if "samples" in request:
            paths["samples"] = str(self._local(request["samples"], []))
        asked = json.dumps({**request, **paths, "action": "convert"})
        reply = helper.run(asked, output.parent, request["seconds"])
        if "error" not in json.loads(reply):
            self._copies[place] = output
            for file in output.parent.glob(f"{output.name}*"):
                self._link.push(file, posixpath.join(posixpath.dirname(place), file.name))
        return reply

    def _answer(self) -> None:
        folder = quote(self._run_folder)
        try:
            reply = self._convert(json.loads(self._link.shell(f"cat {folder}/question.json")))
        except (DeviceError, OSError, ValueError, KeyError) as error:
            reply = json.dumps({"error": str(error), "cause": "other"})
        with contextlib.suppress(DeviceError):  # The run notices a lost connection by itself.
            self._link.shell(
                f"cd {folder}; printf %s {quote(reply)} > answer.part; mv answer.part answer.json"
            )
