"""What ort_device sends of an exporter's folder, and that a local run would choose the same."""

import contextlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from ort_device.errors import UsageError
from tests.device.rigs.models import save_matmul
from tests.program.runner import PROGRAM

ENCODER, MERGED = "encoder_model", "decoder_model_merged"
FIRST, LATER = "decoder_model", "decoder_with_past_model"


@pytest.fixture
def hub(folder_device):
    for stage in (ENCODER, MERGED, FIRST, LATER):
        for name in (stage, f"{stage}_q4", f"{stage}_fp16"):
            save_matmul(Path(f"net/onnx/{name}.onnx"), external=f"{name}.onnx_data")
    for name in ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors"):
        Path("net", name).write_text("{}")
    return folder_device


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
    hub.prepare(words)
    assert hub.files("net") == expected | {
        "config.json",
        "generation_config.json",
        "tokenizer.json",
    }
    assert len(hub.pushed) == len(set(hub.pushed)) == len(expected) + 4 + ("m.onnx" in words)


def test_the_device_keeps_only_the_variants_of_the_last_run(hub):
    for variant in ("q4", "fp16"):
        hub.prepare(f"net --variant {variant}")
    assert {name for name in hub.files("net") if "q4" in name} == set()
    assert hub.pushed.count("config.json") == 1


@pytest.mark.parametrize("named", ["net", "net/", "net/onnx", "net/onnx/..", "net/."])
def test_a_folder_keeps_its_name(hub, named):
    hub.prepare(named)
    assert f"onnx/{MERGED}.onnx" in hub.files("work/net")


def test_a_missing_variant_is_refused_before_any_model_is_sent(hub):
    Path(f"net/onnx/{ENCODER}_q4.onnx").unlink()
    with pytest.raises(UsageError, match=f"^'net' has no variant 'q4' of {ENCODER}. It has: fp16"):
        hub.prepare("compare net --vary variant=fp32,q4")
    assert hub.pushed == ["ort_runner"]


def test_a_folder_of_folders_gets_the_advice_of_a_local_run(folder_device):
    save_matmul(Path("hub/cpu/int4/model.onnx"))
    with pytest.raises(UsageError, match=r"Name a folder below it that does: hub/cpu/int4$"):
        folder_device.prepare("hub")


def test_the_rest_of_a_folder_does_not_pass_for_its_model(hub):
    Path(f"net/onnx/{ENCODER}.onnx").unlink()
    Path(f"net/onnx/{ENCODER}.onnx").symlink_to("nowhere")
    code, _, errors = hub.run("net")
    assert code == 2
    assert f"'{ENCODER}.onnx' did not reach the device" in errors


def test_a_benchmark_does_not_get_the_variant_that_was_sent_for_another(folder_device):
    for name in ("model_q4", "model_fp16"):
        save_matmul(Path(f"net/{name}.onnx"))
    benchmarks = '[[benchmark]]\nname = "q4"\nvariant = "q4"\n[[benchmark]]\nname = "unsaid"\n'
    Path("s.toml").write_text(f'[defaults]\nmodel = "net"\nrepeat = 1\n{benchmarks}')
    _, out, _ = folder_device.run("suite s.toml --output-format json")
    chosen, unsaid = json.loads(out)["benchmarks"]
    assert (chosen["status"], unsaid["status"]) == ("ok", "failed")
    assert "several variants" in unsaid["error"]["message"]


def test_genais_configuration_names_what_is_sent_and_goes_with_a_file(folder_device, capsys):
    for name in ("int4", "model"):
        save_matmul(Path(f"net/{name}.onnx"), external=f"{name}.onnx.data")
    config = Path("net/genai_config.json")
    config.write_text(json.dumps({"model": {"decoder": {"filename": "int4.onnx"}}}), "utf-8-sig")
    for named in ("net", "net/int4.onnx"):
        folder_device.pushed = []
        folder_device.prepare(named)
        assert set(folder_device.pushed) - {"ort_runner"} == {
            config.name,
            "int4.onnx",
            "int4.onnx.data",
        }

    save_matmul(Path("m.onnx"))
    config.write_text(json.dumps({"model": {"decoder": {"filename": "../m.onnx"}}}))
    assert folder_device.run("net")[0] == 2
    assert "outside the model's folder" in capsys.readouterr().err
    config.write_text("{")
    with pytest.raises(UsageError, match=r"^'net/genai_config.json' is damaged"):
        folder_device.prepare("net")
    config.unlink()
    Path("net/int4.onnx").unlink()
    folder_device.prepare("net")
    assert folder_device.pushed[-2:] == ["model.onnx", "model.onnx.data"]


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
def test_a_device_gets_the_graphs_that_a_local_run_reads(folder_device, layout):
    choices = [(None, None), ("_q4", None), ("q8", "merged"), ("q4", "split"), ("decoder=q4", None)]
    for number, (variant, decoder) in enumerate(choices):
        folder = Path(f"f{number}")
        (folder / "onnx").mkdir(parents=True)
        for name in layout.split():
            (folder / (name if name.endswith(".ort") else f"{name}.onnx")).touch()
        given = {"--variant": variant, "--decoder": decoder}
        flags = [f"{flag}={value}" for flag, value in given.items() if value]
        with contextlib.suppress(UsageError):
            folder_device.prepare(" ".join([str(folder), *flags]))
        sent = {folder / name for name in folder_device.files(f"work/{folder}")}
        assert graphs_that_ort_runner_reads(folder, flags) == sent, flags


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
