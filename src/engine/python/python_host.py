"""The python engine's far end. It is built into ort_runner, and runs in the user's interpreter.

A message is a JSON object behind its length, and tensors follow it as raw bytes. A request is
{"command", "arguments"} and calls that method of Host. A reply is {"result"} or {"error"}; the
first one, the greeting, comes unasked.
"""

from __future__ import annotations

import ctypes
import gc
import io
import itertools
import json
import math
import mmap
import os
import struct
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

SOCKET, SAMPLE_BUFFER = io.FileIO(3, "r+", closefd=False), 4
LENGTH = struct.Struct("=Q")
ALIGNMENT = 64  # that of the other engines' inputs
PR_SET_PDEATHSIG, SIGKILL = 1, 9
OLDEST = (1, 15)
MOST_AT_ONCE = 1 << 30

if sys.platform == "win32":
    LIBC = ctypes.WinDLL("kernel32")

    def map_samples() -> Any:
        handle, may_write, size = int(os.environ["ORT_RUNNER_HANDLES"].split()[1]), 2, 1 << 20
        LIBC.MapViewOfFile.restype = ctypes.c_void_p
        address = LIBC.MapViewOfFile(ctypes.c_void_p(handle), may_write, 0, 0, ctypes.c_size_t())
        return (ctypes.c_ubyte * size).from_address(address)

    def counts() -> tuple[int, ...]:
        return 0, 0, 0, 0
else:
    import resource

    LIBC = ctypes.CDLL(None)

    def map_samples() -> Any:
        return mmap.mmap(SAMPLE_BUFFER, os.fstat(SAMPLE_BUFFER).st_size)

    def counts() -> tuple[int, ...]:
        used = resource.getrusage(resource.RUSAGE_SELF)
        return used.ru_nvcsw, used.ru_nivcsw, used.ru_minflt, used.ru_majflt


def send(data: Any) -> None:
    view = memoryview(data)
    while view:
        view = view[SOCKET.write(view[:MOST_AT_ONCE]) :]


def receive(buffer: Any) -> Any:
    view = memoryview(buffer)
    while view:
        count = SOCKET.readinto(view[:MOST_AT_ONCE])
        if not count:
            os._exit(0)
        view = view[count:]
    return buffer


def reply(**message: Any) -> None:
    body = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    send(LENGTH.pack(len(body)) + body)


# ort_runner arranges this for its own child, which may be only a script around this process.
if hasattr(LIBC, "prctl"):
    LIBC.prctl(PR_SET_PDEATHSIG, SIGKILL)
try:
    import onnxruntime as ort  # isort: skip
    import numpy as np

    if tuple(map(int, ort.__version__.split(".")[:2])) < OLDEST:
        raise ImportError(f"version {ort.__version__} is older than 1.15")
except Exception as error:
    reply(error=f"cannot import onnxruntime: {error}")
    os._exit(1)


def receive_tensor(described: dict[str, Any]) -> Any:
    shape = described["shape"]
    if described["type"] == "string":
        return np.array(described["strings"], dtype=object).reshape(shape)
    dtype = np.dtype(described["type"])
    size = math.prod(shape) * dtype.itemsize
    try:
        room = np.empty(size + ALIGNMENT, np.uint8)
    except MemoryError:
        sys.exit("out of memory for the inputs")  # their unread bytes would pass for a request
    start = -room.ctypes.data % ALIGNMENT
    return receive(room[start : start + size]).view(dtype).reshape(shape)


def plain_tensors(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.ndarray):
        yield name, value
    elif isinstance(value, list):
        for position, item in enumerate(value):
            yield from plain_tensors(f"{name}/{position}", item)
    elif isinstance(value, dict):
        for side, items in (("keys", list(value)), ("values", list(value.values()))):
            # The runtime's maps hold float32, which Python has widened.
            dtype = {str: object, int: np.int64}.get(type(items[0]) if items else float, np.float32)
            yield f"{name}/{side}", np.array(items, dtype)


def usage() -> dict[str, float]:
    names = ("voluntary_switches", "involuntary_switches", "minor_faults", "major_faults")
    times = {"seconds": time.perf_counter(), "cpu_seconds": time.process_time()}
    return {**times, **dict(zip(names, counts()))}


class Caller:
    """One thread's way into the session."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.bindings: dict[tuple[int, ...], Any] = {}
        self.binding: Any = None
        self.outputs: list[Any] | None = None

    def prepare(self, feed: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
        """Returns the call that makes one inference, and its arguments."""
        host, self.outputs = self.host, None
        if not host.io_binding:
            return host.session.run, (host.names, feed, host.run_options)
        key = tuple(map(id, feed.values()))
        if key not in self.bindings:
            # The first run allocates the outputs, and the binding keeps them for the later ones.
            self.bindings[key] = binding = host.session.io_binding()
            for name, array in feed.items():
                binding.bind_cpu_input(name, array)
            for name in host.names:
                binding.bind_output(name)
        self.binding = self.bindings[key]
        return host.session.run_with_iobinding, (self.binding, host.run_options)


class Stretch:
    """A range of a batch's slots, as in worker/timing_loop.cpp."""

    def __init__(
        self, host: Host, batch: dict[str, Any], sets: list[dict[str, Any]], first: int, end: int
    ) -> None:
        self.sets = sets
        self.host, self.batch, self.first, self.end = host, batch, first, end
        self.slots = itertools.count(first)
        self.is_over = False
        self.before = usage()
        self.begin = 0

    def start(self) -> None:
        self.before = usage()
        self.begin = time.perf_counter_ns()

    def run(self, callers: list[Caller]) -> dict[str, float]:
        ready = threading.Barrier(len(callers), self.start)
        with ThreadPoolExecutor(len(callers)) as pool:
            others = [pool.submit(self.call, caller, ready) for caller in callers[1:]]
            self.call(callers[0], ready)
            for other in others:
                other.result()
        return {name: count - self.before[name] for name, count in usage().items()}

    def call(self, caller: Caller, ready: threading.Barrier) -> None:
        batch, sets, samples = self.batch, self.sets, self.host.samples
        is_measured = self.first >= batch["warmup"]
        timeout = batch["timeout_s"] * 1e9 or math.inf
        duration = batch["duration_s"] * 1e9 if is_measured and batch["duration_s"] else math.inf
        period = batch["period_s"] * 1e9 if is_measured else 0
        order = batch["order"] or range(len(sets))
        clock, due = time.perf_counter_ns, 0
        ready.wait()
        try:
            while not self.is_over and (slot := next(self.slots)) < self.end:
                turn = (batch["first_turn"] + slot) // batch["turn_length"]
                which = order[turn % len(order)]
                run, arguments = caller.prepare(sets[which])
                if period:
                    due = int(
                        self.begin + batch["first_due_s"] * 1e9 + (slot - self.first) * period
                    )
                    time.sleep(max(due - clock(), 0) / 1e9)
                start = clock()
                caller.outputs = run(*arguments)
                end = clock()
                samples[3 * slot + 1] = start - due if period else 0
                samples[3 * slot + 2] = which
                samples[3 * slot] = max(end - start, 1)
                if end - start > timeout or end - self.begin >= duration:
                    self.host.overran |= end - start > timeout
                    break
        finally:
            self.is_over = True


class Host:
    def __init__(self) -> None:
        shared = memoryview(map_samples()).cast("B")
        shared[:] = bytes(shared)  # so that recording a sample takes no page fault
        self.samples = shared.cast("q")  # a duration, a delay and a set for each
        self.run_options = ort.RunOptions()
        self.options: Any = None
        self.providers: list[Any] | None = None
        self.plugins: set[str] = set()  # the runtime refuses to register one twice
        self.io_binding = False
        self.session: Any = None
        self.values: dict[int, Any] = {}
        self.numbers = itertools.count(1)
        self.names: list[str] = []
        self.callers = [Caller(self)]
        self.overran = False
        self.after_reply: list[Any] = []

    def set_log_level(self, level: int) -> None:
        ort.set_default_logger_severity(level)
        self.run_options.log_severity_level = level

    def trim_heap(self) -> bool:
        if hasattr(LIBC, "malloc_trim"):
            LIBC.malloc_trim(0)
            return True
        if hasattr(LIBC, "malloc_zone_pressure_relief"):
            LIBC.malloc_zone_pressure_relief(None, ctypes.c_size_t())
            return os.environ.get("MallocLargeCache") == "0"  # noqa: SIM112
        return False

    def keep(self, value: Any) -> int:
        """Returns the number by which ort_runner knows the value until it releases it."""
        number = next(self.numbers)
        self.values[number] = value
        return number

    def release(self, number: int) -> None:
        del self.values[number]

    def make_value(self, container: str, tensors: list[dict[str, Any]]) -> int:
        arrays = [receive_tensor(tensor) for tensor in tensors]
        if container in ("tensor", "sequence"):
            return self.keep(arrays[0] if container == "tensor" else arrays)
        mapping = dict(zip(*(array.ravel().tolist() for array in arrays)))
        return self.keep(mapping if container == "map" else [mapping])

    def set_options(self, request: dict[str, Any]) -> None:
        settings = {**request, **request["settings"]}
        self.providers = ["CPUExecutionProvider"]
        self.io_binding = settings["io_binding"]
        self.options = options = ort.SessionOptions()
        run_level = self.run_options.log_severity_level
        options.log_severity_level = 0 if settings["logs_placement"] else run_level
        options.enable_cpu_mem_arena = not settings["disable_cpu_arena"]
        options.enable_mem_pattern = not settings["disable_mem_pattern"]
        options.enable_profiling = settings["profile_prefix"] is not None
        for key, attribute in (
            ("threads", "intra_op_num_threads"),
            ("inter_op_threads", "inter_op_num_threads"),
            ("profile_prefix", "profile_file_prefix"),
            ("optimized_model_path", "optimized_model_filepath"),
        ):
            if settings[key] is not None:
                setattr(options, attribute, settings[key])
        if mode := settings["execution_mode"]:
            options.execution_mode = getattr(ort.ExecutionMode, f"ORT_{mode.upper()}")
        if level := settings["graph_optimization_level"]:
            name = "ORT_DISABLE_ALL" if level == "disable" else f"ORT_ENABLE_{level.upper()}"
            if not hasattr(ort.GraphOptimizationLevel, name):
                raise ValueError(f"this package has no --graph-optimization-level {level}")
            options.graph_optimization_level = getattr(ort.GraphOptimizationLevel, name)
        for key, value in settings["session_config"].items():
            options.add_session_config_entry(key, value)
        for axis, size in settings["fixed_dims"].items():
            options.add_free_dimension_override_by_name(axis, size)
        for library in settings["custom_ops"]:
            options.register_custom_ops_library(library)

    def choose_provider(self, name: str, options: dict[str, str], plugin: str | None) -> bool:
        """Returns whether it has a device."""
        if plugin:
            if not hasattr(ort, "register_execution_provider_library"):
                raise ValueError("this package is too old for a plugin")
            if name not in self.plugins:
                ort.register_execution_provider_library(name, plugin)
                self.plugins.add(name)
            devices = [device for device in ort.get_ep_devices() if device.ep_name == name]
            if not devices:
                return False
            best = max(devices, key=lambda device: int(device.device.type))  # NPU, GPU, CPU
            self.options.add_provider_for_devices([best], options)
            self.providers = None
        elif name == "NnapiExecutionProvider":
            raise ValueError("Python cannot pass NNAPI its flags\nUse --engine ort.")
        else:
            self.providers = [(name, options)]
            if name == "TensorrtExecutionProvider":  # what it declines should stay on the GPU
                device = {key: value for key, value in options.items() if key == "device_id"}
                self.providers.append(("CUDAExecutionProvider", device))
        return True

    def assigned_parts(self) -> list[tuple[str, list[str]]]:
        parts: list[Any] = getattr(self.session, "get_provider_graph_assignment_info", list)()
        return [(part.ep_name, [node.op_type for node in part.get_nodes()]) for part in parts]

    def load(self, model: str | int) -> None:
        source = model if isinstance(model, str) else bytes(receive(bytearray(model)))
        # Left alone, the package answers a provider's failure by trying again on the CPU.
        self.session = ort.InferenceSession(source, self.options, self.providers, enable_fallback=0)
        self.session.disable_fallback()

    def unload(self) -> None:
        self.callers, self.session = [Caller(self)], None
        gc.collect()

    def feed_of(self, numbers: dict[str, int]) -> dict[str, Any]:
        return {name: self.values[number] for name, number in numbers.items()}

    def take_outputs(self) -> list[int]:
        """Keeps those of the first caller's last run, and frees the rest."""
        first = self.callers[0]
        outputs = first.binding.get_outputs() if first.binding else first.outputs
        for caller in self.callers:
            caller.binding = caller.outputs = None
        return [self.keep(output) for output in outputs or []]

    def run(self, feed: dict[str, int], names: list[str]) -> dict[str, Any]:
        self.names = names
        run, arguments = self.callers[0].prepare(self.feed_of(feed))
        self.callers[0].outputs = run(*arguments)
        return {"outputs": self.take_outputs()}

    def time(
        self, batch: dict[str, Any], feeds: list[dict[str, int]], names: list[str]
    ) -> dict[str, Any]:
        self.names = names
        sets = [self.feed_of(feed) for feed in feeds]
        self.callers += [Caller(self) for _ in range(len(self.callers), batch["callers"])]

        def run(first: int, end: int, callers: int) -> dict[str, float]:
            stretch = Stretch(self, batch, sets, first, first if self.overran else end)
            return stretch.run(self.callers[:callers])

        warmup = batch["warmup"]
        alone = min(warmup, 1 if batch["first_turn"] == 0 else 0)
        warming = [run(0, alone, 1), run(alone, warmup, batch["callers"])]
        return {
            "measured": run(warmup, warmup + batch["iterations"], batch["callers"]),
            "warmup_cpu_seconds": sum(used["cpu_seconds"] for used in warming),
            "outputs": self.take_outputs(),
        }

    def look_at(self, number: int) -> Any:
        value = self.values[number]
        return value.numpy() if isinstance(value, ort.OrtValue) else value

    def shape_of(self, number: int) -> tuple[int, ...] | None:
        value = self.look_at(number)
        return value.shape if isinstance(value, np.ndarray) else None

    def copy_tensors(self, output: str, number: int) -> list[dict[str, Any]]:
        described = []
        for name, array in plain_tensors(output, self.look_at(number)):
            flat, is_text = array.ravel(), array.dtype == object
            kind, strings = ("string", flat.tolist()) if is_text else (array.dtype.name, [])
            described.append({"name": name, "type": kind, "shape": array.shape, "strings": strings})
            if not is_text:
                self.after_reply.append(flat.view(np.uint8))
        return described

    def end_profile(self) -> str:
        return str(self.session.end_profiling())


def greeting() -> dict[str, Any]:
    # Release 1.15 has it in the extension module only.
    build = ort.capi._pybind_state.get_build_info()
    return {
        "pid": os.getpid(),
        "version": ort.__version__,
        "providers": ort.get_available_providers(),
        "path": os.path.dirname(ort.__file__),
        "build": f"{build}; Python {sys.version.split()[0]} ({sys.executable})",
    }


def serve() -> None:
    host = Host()
    reply(result=greeting())
    while True:
        (size,) = LENGTH.unpack(receive(bytearray(LENGTH.size)))
        request = json.loads(receive(bytearray(size)))
        try:
            reply(result=getattr(host, request.pop("command"))(**request.pop("arguments")))
        except Exception as error:  # the package's exceptions share no narrower base
            host.after_reply.clear()
            reply(error=str(error) or type(error).__name__)
        while host.after_reply:
            send(host.after_reply.pop(0))


serve()
