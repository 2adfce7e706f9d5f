"""A private network with loopback only.

Debian's adbd asks for no authentication and listens on every address, vsock included, and vsock
ignores network namespaces. So adbd and adb run only in here, with vsock sockets refused.
"""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import socket
import struct
import subprocess

CLONE_NEWNET = 0x40000000
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
LOAD_WORD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
AUDIT_ARCH_X86_64, SYS_SOCKET = 0xC000003E, 41

# (operation, instructions to skip if true, if false, operand), over struct seccomp_data
REFUSE_VSOCK = (
    (LOAD_WORD, 0, 0, 4),  # architecture
    (JUMP_IF_EQUAL, 0, 4, AUDIT_ARCH_X86_64),
    (LOAD_WORD, 0, 0, 0),  # system call
    (JUMP_IF_EQUAL, 0, 3, SYS_SOCKET),
    (LOAD_WORD, 0, 0, 16),  # address family
    (JUMP_IF_EQUAL, 0, 1, socket.AF_VSOCK),
    (RETURN, 0, 0, FAIL_WITH | errno.EPERM),
    (RETURN, 0, 0, ALLOW),
)
LIBC = ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _create() -> None:
    _checked(LIBC.unshare(CLONE_NEWNET))
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


class PrivateNetwork:
    def __init__(self) -> None:
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, preexec_fn=_create) as first:
            self._namespace = os.open(f"/proc/{first.pid}/ns/net", os.O_RDONLY)

    def enter(self) -> None:
        """For `preexec_fn`. If either step fails, the program does not start."""
        _checked(LIBC.setns(self._namespace, CLONE_NEWNET))
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *i) for i in REFUSE_VSOCK))
        program = struct.pack("HP", len(REFUSE_VSOCK), ctypes.addressof(code))
        _checked(LIBC.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), program))

    def close(self) -> None:
        os.close(self._namespace)
