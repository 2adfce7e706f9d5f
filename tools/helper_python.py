#!/usr/bin/env python3
"""The helper's Python under `./dev run`, so that only a command that needs it installs it."""

import os
import sys

from devtool.common import TOOLCHAIN, DevError
from devtool.toolchain import python

if not (TOOLCHAIN / "python").is_dir():
    print(
        f"note: installing the libraries for data and converting into {TOOLCHAIN.name}/ (once)",
        flush=True,
    )
try:
    interpreter = str(python())
except DevError as error:
    sys.exit(str(error))
os.execv(interpreter, [interpreter, *sys.argv[1:]])
