"""What only Windows' own API can say or do. Import it on no other system."""

from __future__ import annotations

import ctypes
import sys
from pathlib import Path

assert sys.platform == "win32"

import msvcrt  # noqa: E402
from ctypes.wintypes import HANDLE, USHORT  # noqa: E402

KERNEL = ctypes.WinDLL("kernel32")
KERNEL.CreateJobObjectW.restype = HANDLE
THIS_PROCESS = HANDLE(-1)
CTRL_BREAK = 1
MACHINES = {0x8664: "x86_64", 0xAA64: "aarch64"}
FILE_BASIC_INFO, CHANGE_TIME = 0, 3
TICKS_BEFORE_1970, NS_PER_TICK = 116_444_736_000_000_000, 100
EXTENDED_LIMIT_INFORMATION, KILL_ON_JOB_CLOSE, LIMIT_FLAGS = 9, 0x2000, 4
BREAKAWAY_OK = 0x800  # for the process that removes what a killed program leaves
EXTENDED_LIMIT_WORDS = 36 if sys.maxsize > 2**32 else 28


def native_machine() -> str | None:
    """An x64 Python on ARM is told elsewhere that the processor is x64."""
    emulated, native = USHORT(), USHORT()
    if ask := getattr(KERNEL, "IsWow64Process2", None):  # It came in 2017.
        ask(THIS_PROCESS, ctypes.byref(emulated), ctypes.byref(native))
    return MACHINES.get(native.value)


def has_console() -> bool:
    return bool(KERNEL.GetConsoleCP())


def press_ctrl_break(group: int) -> bool:
    """Not os.kill, which kills the process where this fails."""
    is_borrowed = not has_console() and KERNEL.AttachConsole(group)
    is_sent = KERNEL.GenerateConsoleCtrlEvent(CTRL_BREAK, group)
    if is_borrowed:
        KERNEL.FreeConsole()
    return bool(is_sent)


def heed_ctrl_c() -> None:
    """A new group starts with it off, and Wine 8 then gives each child yet another group."""
    KERNEL.SetConsoleCtrlHandler(None, False)


def change_time_ns(file: Path) -> int:
    """What st_ctime is on other systems. Here that is the time of creation."""
    facts = (ctypes.c_int64 * 5)()
    with file.open("rb") as opened:
        handle = HANDLE(msvcrt.get_osfhandle(opened.fileno()))
        KERNEL.GetFileInformationByHandleEx(handle, FILE_BASIC_INFO, facts, ctypes.sizeof(facts))
    return int(facts[CHANGE_TIME] - TICKS_BEFORE_1970) * NS_PER_TICK


def end_children_with_this_process() -> None:
    """However it ends, for then the job's only handle closes."""
    limits = (ctypes.c_uint32 * EXTENDED_LIMIT_WORDS)()
    limits[LIMIT_FLAGS] = KILL_ON_JOB_CLOSE | BREAKAWAY_OK
    job = HANDLE(KERNEL.CreateJobObjectW(None, None))
    KERNEL.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits))
    KERNEL.AssignProcessToJobObject(job, THIS_PROCESS)
