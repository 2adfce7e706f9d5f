"""Runs the code that tune prints. Each returns the runtime's verbose log."""

import os
import subprocess
import sys

from tests.program.runner import PROGRAM

CPP_PROGRAM = """
#include <onnxruntime_cxx_api.h>
#include <unistd.h>
int main(int, char** argv) {
  Ort::Env env(ORT_LOGGING_LEVEL_VERBOSE);
  %s
  Ort::Session session(env, argv[1], options);
  _exit(0);
}
"""

PYTHON_PROGRAM = """
import sys
import onnxruntime as ort
ort.set_default_logger_severity(0)
%s
ort.InferenceSession(sys.argv[1], options, providers)
"""


def log_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


def run_cpp(code, model):
    os.symlink(PROGRAM.with_name("libonnxruntime.so"), "libonnxruntime.so.1")
    compiler, headers = os.environ["ORT_RUNNER_TEST_CXX"], os.environ["ORT_RUNNER_TEST_HEADERS"]
    link = ["-xnone", "libonnxruntime.so.1", "-Wl,--allow-shlib-undefined,-rpath,.", "-o", "pasted"]
    command = [compiler, "-I", headers, "-xc++", "-", *link]
    subprocess.run(command, input=CPP_PROGRAM % code, text=True, check=True)
    return log_of("./pasted", model)


def run_python(code, model):
    return log_of(sys.executable, "-c", PYTHON_PROGRAM % code, model)
