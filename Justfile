# "$@" keeps each argument whole, and [no-cd] keeps relative paths meaningful.
set positional-arguments

export ORT_RUNNER_ROOT := justfile_directory()

_list:
    @just --list

# Measure with the released binaries: just run TARGET MODEL ARGS
[no-cd]
run *args:
    @PYTHONPATH="$ORT_RUNNER_ROOT/python" python3 -m ort_device run --source prebuilt "$@"

# Download the latest release of the targets (default: all)
download-prebuilt *targets:
    @PYTHONPATH=python python3 -m ort_device fetch "$@"

# Run the tests
test *args:
    @./dev test "$@"

# Run the linters and the sanitizers
check:
    @./dev check

# Check, test and package the targets; --publish uploads them
release *args:
    @./dev release "$@"

# Your own build: just dev build TARGET, just dev run TARGET MODEL ARGS
[no-cd]
dev *args:
    @"$ORT_RUNNER_ROOT/dev" "$@"
