"""Exports CHECKPOINT for TASK into FOLDER. It runs in the `optimum` environment of pins.json."""

import sys

from optimum.exporters.onnx import main_export

if __name__ == "__main__":
    checkpoint, task, folder = sys.argv[1:]
    # The command line cannot skip the validation, which takes longer than the export.
    main_export(checkpoint, folder, task, do_validation=False)
