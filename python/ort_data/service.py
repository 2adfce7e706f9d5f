"""Answers one request of the program."""

from __future__ import annotations

import os
import sys
from typing import Any

from ort_data import hub
from ort_data.convert import convert
from ort_data.errors import DataError
from ort_data.prepare import prepare
from ort_data.request import Progress, Request

# The extra `data`, by the names that they are imported with.
LIBRARIES = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "huggingface_hub": "huggingface_hub",
    "numpy": "numpy",
    "soundfile": "soundfile",
    "soxr": "soxr",
    "transformers": "transformers",
}
# Where these are installed, transformers spends seconds on importing them, and resizes otherwise.
FRAMEWORKS = ("torch", "torchvision", "tensorflow", "jax")
ABSENT: Any = None  # in sys.modules
QUIET_AND_PRIVATE = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_SYMLINKS_WARNING": "1",
    "NNCF_CI": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "TRANSFORMERS_NO_ADVISORY_WARNINGS": "1",
}


def _leave_out(*libraries: str) -> None:
    for name in libraries:
        sys.modules.setdefault(name, ABSENT)


def serve(request: dict[str, Any], progress: Progress = lambda done, total: None) -> dict[str, Any]:
    """The reply. That of a failure has `error`, and a `cause`: input, library,
    converter or other."""
    os.environ.update(QUIET_AND_PRIVATE)
    try:
        if request["action"] == "hub":
            files = request.get("files") or []
            return hub.fetch(request["repo"], request.get("revision"), files, progress)
        if request["action"] == "convert":
            _leave_out(*FRAMEWORKS, "openvino_telemetry")
            convert(request)
            return {}
        asked = Request.from_json(request)
        if not asked.flags.preprocess:
            _leave_out(*FRAMEWORKS)
        return {"folder": str(prepare(asked, progress))}
    except DataError as error:
        return {"error": str(error), "cause": error.cause}
    except ModuleNotFoundError as error:
        if error.name not in LIBRARIES:
            raise
        job = "fetching a model" if request["action"] == "hub" else "preparing this data"
        return {
            "error": f"{job} needs the Python library {LIBRARIES[error.name]}. "
            "To install it and the others, run this in ort_runner's folder: pip install '.[data]'",
            "cause": "library",
        }
