"""Asks the program what a command needs. It alone reads flags, suites, folders and models.

src/cli/host/ is the other end. A line of its plan is one of these, with the fields after it:

    plan VERSION                  always the first
    path ROLE FLAG START PATH     a question: where is this file on the device?
    names MODEL FOLDER            a question: what does this folder of the model hold?
    holds START PATH              a question: is this --data a file, or a folder of which names?
    helper START REQUEST          a question for ort_data, in JSON, as its reply is
    first MODEL NAME              a file of the model on which the rest of the plan depends
    graph|data|config MODEL NAME  the model's other files; a config need not exist
    benchmark NAME                the lines after it are about this benchmark of a suite
    fails TEXT, warning TEXT      why that benchmark cannot run; a warning for the user
    uses NAME                     a provider or an engine
    timed, history, format NAME   the kind of command, and a format that is not `human`
"""

from __future__ import annotations

import posixpath
import re
import secrets
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from shlex import quote

from ort_device.device import Device
from ort_device.errors import DeviceError

PLAN_FLAG = "--plan-for-host"
BETWEEN_FIELDS = "\x1f"
FIRST_LINE = ("plan", "1")
# Android's printf is a program, so its argument has a limit of 128 KiB.
CHARACTERS_AT_ONCE = 30_000

Line = tuple[str, ...]


@dataclass(frozen=True)
class Needs:
    lines: list[Line]  # none if the program gave no plan that we can read
    exit_code: int = 0
    error: str = ""
    answers: str = ""  # those that the program had

    def has(self, *fields: str) -> bool:
        return fields in self.lines


def lines_of(plan: str) -> list[Line]:
    lines = [tuple(line.split(BETWEEN_FIELDS)) for line in plan.split("\n") if line]
    return lines if lines[:1] == [FIRST_LINE] else []


def answers_text(answers: Mapping[Line, Sequence[str]]) -> str:
    return "".join(BETWEEN_FIELDS.join(line) + "\n" for pair in answers.items() for line in pair)


def environment(answers_file: str) -> dict[str, str]:
    """With this, the program takes the paths of its command for this computer's."""
    system = {"ORT_RUNNER_HOST_IS_WINDOWS": "1"} if sys.platform == "win32" else {}
    return {"ORT_RUNNER_HOST_ANSWERS": answers_file, **system}


def ask(
    device: Device, program: str, words: Sequence[str], file: str, answers: str | None
) -> Needs:
    """`file` keeps the answers on the device. Without new ones, those of the last time stay."""
    mark, kept = secrets.token_hex(8), quote(file)
    script = [
        f"mkdir -p {quote(posixpath.dirname(file))}; : {'>>' if answers is None else '>'} {kept}"
    ]
    answers = answers or ""
    for start in range(0, len(answers), CHARACTERS_AT_ONCE):
        script.append(f"printf %s {quote(answers[start : start + CHARACTERS_AT_ONCE])} >> {kept}")
    variables = [f"{name}={quote(value)}" for name, value in environment(file).items()]
    command = " ".join([*variables, *map(quote, [program, PLAN_FLAG, *words])])
    script.append(f"""cat {kept}; echo {mark}; code=0
        {{ error=$({command} 2>&1 >&3) || code=$?; }} 3>&1
        echo {mark}$code; printf %s "$error" """)
    reply = device.link.shell("\n".join(script))
    if not (parts := re.fullmatch(rf"(.*){mark}\n(.*){mark}(\d+)\n(.*)", reply, re.DOTALL)):
        raise DeviceError(f"{device.link.name} sent back a damaged plan. Run the command again.")
    known, plan, code, error = parts.groups()
    return Needs(lines_of(plan), int(code), error.removeprefix("error: "), known)
