"""Makes one converted copy of a model with a library. The program says which, and judges it."""

from __future__ import annotations

import importlib
import logging
import sys
import tempfile
import warnings
from typing import Any

from ort_data.convert.job import Job
from ort_data.errors import DataError

# Each has a function of the step's name, and imports its libraries only when it is asked for.
MODULES = {
    **dict.fromkeys(("prepare", "fuse", "halve"), "floats"),
    **dict.fromkeys(("dynamic", "tables", "static", "qnn", "blocks"), "integers"),
    **dict.fromkeys(("smooth", "corrected"), "statistics"),
}
INSTALL = "With Python 3.11 or later, run this in ort_runner's folder: pip install '.[optimize]'"


def convert(request: dict[str, Any]) -> None:
    job = Job.from_json(request)
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    # The libraries' own copies of the weights then go with the program's folder, whatever happens.
    tempfile.tempdir = str(job.output.parent)
    try:
        module = importlib.import_module(f"{__name__}.{MODULES[request['step']]}")
        getattr(module, request["step"])(job, **request["options"])
        job.check()
    except ModuleNotFoundError as error:
        version = ".".join(map(str, sys.version_info[:2]))
        lack = f"converting needs the library {error.name}, which this Python {version} lacks"
        raise DataError(f"{lack}. {INSTALL}", cause="converter") from None
    except DataError:
        raise
    except Exception as error:  # The converters' exceptions share no narrower base.
        raise DataError(f"{type(error).__name__}: {error}", cause="other") from None
