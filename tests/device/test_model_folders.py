"""What ort_device sends of an exporter's folder, and that ort_runner would choose the same."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from ort_device import model_folder, summary
from ort_device.errors import UsageError
from ort_device.plan import make_plan
from ort_device.session import Outcome
from tests.device.rigs.host import command_line
from tests.device.rigs.models import save_matmul
from tests.program.runner import PROGRAM

ENCODER, MERGED = "encoder_model", "decoder_model_merged"
FIRST, LATER = "decoder_model", "decoder_with_past_model"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DEVICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def hub(tmp_path):
    for stage in (ENCODER, MERGED, FIRST, LATER):
        for name in (stage, f"{stage}_q4", f"{stage}_fp16"):
            save_matmul(tmp_path / f"net/onnx/{name}.onnx", external=f"{name}.onnx_data")
    for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "net" / name).write_text("{}")


def planned(words):
    """The words for the device, and the names of the files below net/."""
    plan = make_plan(command_line(*shlex.split(words)), "/device", "/run")
    names = {name for files in plan.folders.values() for name in files}
    return plan.words, {name.partition("/net/")[2] for name in names if "/net/" in name}


@pytest.mark.parametrize(
    ("words", "graphs"),
    [
        ("net", [ENCODER, MERGED]),
        ("net/onnx/ --variant=q4", [f"{ENCODER}_q4", f"{MERGED}_q4"]),
        ("tune net --decoder split", [ENCODER, FIRST, LATER]),
        ("compare net --vary variant=default,decoder=q4", [ENCODER, MERGED, f"{MERGED}_q4"]),
        (
            "compare net --variant q4 --case '' --case '--decoder split --variant fp32'",
            [f"{ENCODER}_q4", f"{MERGED}_q4", ENCODER, FIRST, LATER],
        ),
        (
            "compare --case 'net --variant fp16' --case m.onnx",
            [f"{ENCODER}_fp16", f"{MERGED}_fp16"],
        ),
    ],
)
def test_only_what_the_cases_choose_is_sent(hub, words, graphs):
    save_matmul(Path("m.onnx"))
    expected = {f"onnx/{name}.onnx{data}" for name in graphs for data in ("", "_data")}
    assert planned(words)[1] == expected | {"config.json", "generation_config.json"}


@pytest.mark.parametrize("named", ["net", "net/", "net/onnx", "net/onnx/..", "net/."])
def test_a_folder_keeps_its_name(hub, named):
    (path,), _ = planned(named)
    assert path.endswith("/".join(Path(named).resolve().parts[-3:]))


def test_a_missing_variant_is_refused_before_anything_is_sent(hub):
    Path(f"net/onnx/{ENCODER}_q4.onnx").unlink()
    with pytest.raises(UsageError, match=f"no variant 'q4' of {ENCODER}. It has: fp16, fp32"):
        planned("compare net --vary variant=fp32,q4")


def test_genais_configuration_names_what_is_sent_and_goes_with_a_file():
    for name in ("int4", "other"):
        save_matmul(Path(f"net/{name}.onnx"), external=f"{name}.onnx.data")
    config = Path("net/genai_config.json")
    config.write_text(json.dumps({"model": {"decoder": {"filename": "int4.onnx"}}}), "utf-8-sig")
    needed = {"genai_config.json", "int4.onnx", "int4.onnx.data"}
    assert planned("net")[1] == needed
    (files,) = make_plan(command_line("net/int4.onnx"), "/device", "/run").folders.values()
    assert set(files) == needed

    config.write_text("{")
    assert planned("net")[1] == {"genai_config.json"}
    config.write_text(json.dumps({"model": {"decoder": {"filename": "../m.onnx"}}}))
    with pytest.raises(UsageError, match="outside its folder"):
        planned("net")


def graphs_that_ort_runner_reads(folder, flags):
    """All are empty at first, and it names each one that it opens."""
    read = set()
    while True:
        command = [PROGRAM, folder, "--list-io", *flags]
        errors = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        if not (empty := re.search(r"'(\S+)'\s+is\s+empty", errors)):
            return read
        read.add(save_matmul(Path(empty[1])))


@pytest.mark.parametrize(
    "layout",
    [
        "model model_q4 model_quantized model_O2 model_fp32 model.ort .hidden text_model",
        f"model model_q4 {MERGED} {FIRST}_q4 {LATER}_q4",
        f"{ENCODER} {MERGED} {MERGED}_q4 {FIRST} {LATER} embed_tokens embed_tokens_q4",
        f"onnx/{ENCODER}_q4 onnx/{ENCODER}_fp16 onnx/{MERGED}_q4 onnx/{MERGED}_q8",
        f"{ENCODER}_fp16 {FIRST}_q4.ort",
        f"embed_tokens vision_encoder {MERGED}",
        f"{ENCODER} {LATER}",
        "tiny.en-encoder tiny.en-decoder tiny.en-encoder.Q4 tiny.en-decoder.Q4",
        "a-encoder a-decoder b-encoder b-decoder",
        "encoder decoder joiner",
        "model_1 model_2",
        "net.int8 net-q4 onnx/model",
    ],
)
def test_the_host_chooses_as_ort_runner_does(layout):
    choices = [(None, None), ("_q4", None), ("q8", "merged"), ("q4", "split"), ("decoder=q4", None)]
    for number, (variant, decoder) in enumerate(choices):
        folder = Path(f"f{number}")
        (folder / "onnx").mkdir(parents=True)
        for name in layout.split():
            (folder / (name if name.endswith(".ort") else f"{name}.onnx")).touch()
        try:
            chosen = set(model_folder.graphs(folder, variant, decoder))
        except UsageError:
            chosen = set()
        given = {"--variant": variant, "--decoder": decoder}
        flags = [f"{flag}={value}" for flag, value in given.items() if value]
        assert graphs_that_ort_runner_reads(folder, flags) == chosen, flags


def test_variants_are_compared_on_a_device_and_the_report_names_the_local_folder(remote):
    remote.host.use_real_runner()
    folder = remote.host.cwd / "größe"
    for name in ("model", "model_q4", "model_fp16"):
        save_matmul(folder / f"onnx/{name}.onnx", external=f"{name}.onnx_data")
    result = remote.run(
        *("compare", "größe", "--vary", "variant=fp32,q4", "--repeat", "1", "--iterations", "3")
    )
    assert result.returncode == 0, result.stderr
    sent = {file.name for file in remote.device.work.glob("files/**/größe/onnx/*")}
    assert sent == {"model.onnx", "model.onnx_data", "model_q4.onnx", "model_q4.onnx_data"}
    (report,) = remote.host.reports()
    text = json.dumps(report, ensure_ascii=False)
    assert f'"{folder}/onnx/model_q4.onnx"' in text
    assert "/files/" not in text


def test_the_table_of_devices_has_the_loop_figures_that_some_run_has(tmp_path):
    def table(*reports):
        rows = []
        (tmp_path / "reports").mkdir(exist_ok=True)
        for number, report in enumerate(reports):
            file = tmp_path / f"reports/{number}.json"
            file.write_text(json.dumps({"status": "ok", "latency": {"p50_ms": 7}, **report}))
            rows.append(summary.Row(f"phone{number}", outcome=Outcome(0, files=[file])))
        return [line.split() for line in summary.as_table(rows).splitlines()]

    assert table({"generation": None})[0][2:4] == ["p50", "ms"]
    heading, first, second = table({"generation": {"decode_tokens_per_s": 41.26}}, {})
    assert (heading[2:4], first[2:4]) == (["tokens/s", "p50"], ["41.3", "7.00"])
    assert second[2:4] == ["-", "7.00"]
    heading, only = table({"real_time": {"factor": 0.064}})
    assert (heading[2], only[2]) == ("real-time", "0.0640")
