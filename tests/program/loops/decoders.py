"""One tiny language model in each layout that exporters give it, and the same in numpy."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from tests.program import models
from tests.program.graphs import BOOL, INT, MS, Graph

LAYERS, WIDTH, VOCABULARY, CONTEXT, START = 2, 16, 50, 200, 7
_random = np.random.default_rng(1)
WORDS, PLACES, HEAD, TAPS = (
    _random.normal(0, 1, shape).astype("f")
    for shape in [(VOCABULARY, WIDTH), (CONTEXT, WIDTH), (WIDTH, VOCABULARY), (WIDTH, 1, 3)]
)
TO_STATE, TO_CROSS = _random.normal(0, 0.4, (2, LAYERS, 2, WIDTH, WIDTH)).astype("f")
INWARD, AROUND = _random.normal(0, 0.3, (2, 1, WIDTH, WIDTH)).astype("f")
PARTS = [(layer, part) for layer in range(LAYERS) for part in ("key", "value")]


def _attention(h, keys, values, visible=True):
    scores = np.where(visible, h @ keys.T / np.sqrt(WIDTH), -np.inf)
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True) @ values


def greedy(prompt, count, source=None, hybrid=False):
    """Keeps no state: each token comes from a pass over all before it."""
    tokens = list(prompt)
    for _ in range(count):
        h = WORDS[tokens] + PLACES[: len(tokens)]
        if hybrid:
            padded = np.pad(h, [(2, 0), (0, 0)])
            h = sum(padded[tap : tap + len(h)] * TAPS[:, 0, tap] for tap in range(3))
            carried = np.zeros(WIDTH)
            for row in h:
                carried = np.tanh(INWARD[0] @ row + AROUND[0] @ carried)
                row += carried
        for layer in range(LAYERS):
            h = h + _attention(h, *(h @ TO_STATE[layer]), np.tri(len(h), dtype=bool))
            if source is not None:
                h = h + _attention(h, *(np.tanh(WORDS[source]) @ TO_CROSS[layer]))
        tokens.append(int(np.argmax(h[-1] @ HEAD)))
    return tokens[len(prompt) :]


class Decoder(Graph):
    """Activations are [batch, 1, new, width]. `results` has each output's name, value and shape."""

    def __init__(self, prefix="v"):
        super().__init__(prefix)
        self.results = []

    def embed(self, words, positions):
        return self.Unsqueeze(self.Add(words, self.Gather(PLACES, positions)), [1])

    def attend(self, h, keys, values, visible=None):
        scores = self.Div(self.MatMul(h, self.Transpose(keys, perm=[0, 1, 3, 2])), np.sqrt(WIDTH))
        if visible:
            scores = self.Where(visible, scores, -1e9)
        return self.Add(h, self.MatMul(self.Softmax(scores), values))

    def shown(self, mask):
        return self.Unsqueeze(self.Cast(mask, to=BOOL), [1, 2])

    def causal(self, positions, total):
        places = self.Range(0, total, 1)
        return self.LessOrEqual(places, self.Unsqueeze(positions, [1, 3]))

    def grow(self, h, layer, past, stem="present.{}.{}"):
        made = []
        for part, weights in zip(("key", "value"), TO_STATE[layer]):
            new = self.MatMul(h, weights)
            made.append(self.Concat(past(layer, part), new, axis=2) if past else new)
            self.results.append((stem.format(layer, part), made[-1], cache("past + new")))
        return made

    def logits(self, h):
        scores = self.MatMul(self.Squeeze(h, [1]), HEAD)
        self.results.insert(0, ("logits", scores, ["batch", "new", VOCABULARY]))

    def write(self, path):
        for name, made, _ in self.results:
            for node in self.nodes:
                for ends in (node.input, node.output):
                    ends[:] = [name if end == made else end for end in ends]
        outputs = [models.value(name, shape) for name, _, shape in self.results]
        return models.save(self.nodes, self.inputs, outputs, self.weights, path=path)


def cache(length):
    return ["batch", 1, length, WIDTH]


def _convolve_and_recur(g, h):
    channels = g.Transpose(g.Squeeze(h, [1]), perm=[0, 2, 1])
    window = g.Concat(g.input("past_conv", ["batch", WIDTH, 2]), channels, axis=2)
    g.results.append(("present_conv", g.Slice(window, [-2], [1 << 40], [2]), ["batch", WIDTH, 2]))
    steps = g.Transpose(g.Conv(window, TAPS, group=WIDTH), perm=[2, 0, 1])
    carried = g.input("past_recurrent", [1, "batch", WIDTH])
    each, last = g.RNN(steps, INWARD, AROUND, "", "", carried, hidden_size=WIDTH, outputs=2)
    g.results.append(("present_recurrent", last, [1, "batch", WIDTH]))
    return g.Transpose(g.Add(g.Unsqueeze(steps, [1]), each), perm=[2, 1, 0, 3])


def growing(path="model.onnx", hybrid=False, embedded=False, forgets_positions=False):
    """As Optimum exports it. Only a cached step shows the fault `forgets_positions`."""
    g = Decoder()
    if embedded:
        words = g.input("inputs_embeds", ["batch", "new", WIDTH])
    else:
        words = g.Gather(WORDS, g.input("input_ids", ["batch", "new"], INT))
    mask = g.input("attention_mask", ["batch", "past + new"], INT)
    positions = g.input("position_ids", ["batch", "new"], INT)
    own = g.Unsqueeze(g.Range(0, g.size(words, 1), 1), [0])
    h = g.embed(words, own if forgets_positions else positions)
    if hybrid:
        h = _convolve_and_recur(g, h)
    visible = g.And(g.causal(positions, g.size(mask, 1)), g.shown(mask))
    for layer in range(LAYERS):
        made = g.grow(h, layer, lambda *at: g.input("past.{}.{}".format(*at), cache("past")))
        h = g.attend(h, *made, visible)
    g.logits(h)
    return g.write(path)


def with_embedding(folder):
    g = Decoder()
    words = g.Gather(WORDS, g.input("input_ids", ["batch", "new"], INT))
    g.results.append(("inputs_embeds", words, ["batch", "new", WIDTH]))
    g.write(f"{folder}/onnx/embed_tokens.onnx")
    growing(f"{folder}/onnx/decoder_model_merged.onnx", embedded=True)
    return Path(folder)


def grouped_query(path="model.onnx"):
    """As onnxruntime-genai's builder makes it, with the lengths counted from the mask."""
    g = Decoder()
    words = g.Gather(WORDS, g.input("input_ids", ["batch", "new"], INT))
    mask = g.input("attention_mask", ["batch", "total"], INT)
    h = g.Squeeze(g.embed(words, g.input("position_ids", ["batch", "new"], INT)), [1])
    last = g.Cast(g.Sub(g.ReduceSum(mask, [1], keepdims=0), 1), to=onnx.TensorProto.INT32)
    total = g.Cast(g.size(mask, 1), to=onnx.TensorProto.INT32)
    for layer in range(LAYERS):
        new = [g.MatMul(h, weights) for weights in TO_STATE[layer]]
        past = [g.input(f"past.{layer}.{part}", cache("past")) for part in ("key", "value")]
        heads = {"num_heads": 1, "kv_num_heads": 1}
        read, *made = g.GroupQueryAttention(h, *new, *past, last, total, outputs=3, **heads, **MS)
        for part, value in zip(("key", "value"), made):
            g.results.append((f"present.{layer}.{part}", value, cache("total")))
        h = g.Add(h, read)
    g.logits(g.Unsqueeze(h, [1]))
    return g.write(path)


def fixed(size, sliding=False, path="model.onnx"):
    """For an NPU: one token a call, written at its position or pushed in at the end."""
    g = Decoder()
    words = g.Gather(WORDS, g.input("input_ids", [1, 1], INT))
    positions = g.input("position_ids", [1, 1], INT)
    visible = g.shown(g.input("attention_mask", [1, size + sliding], INT))
    h = g.embed(words, positions)
    for layer in range(LAYERS):
        read = []
        for part, weights in zip(("key", "value"), TO_STATE[layer]):
            past, new = g.input(f"past.{layer}.{part}", [1, 1, size, WIDTH]), g.MatMul(h, weights)
            if sliding:
                read.append(g.Concat(past, new, axis=2))
                kept = g.Slice(read[-1], [1], [size + 1], [2])
            else:
                kept = g.ScatterElements(past, g.Expand(positions, [1, 1, 1, WIDTH]), new, axis=2)
                read.append(kept)
            g.results.append((f"present.{layer}.{part}", kept, [1, 1, size, WIDTH]))
        h = g.attend(h, *read, visible)
    g.logits(h)
    return g.write(path)


def _after_encoder(prefix, is_first, is_branch=False):
    g = Decoder(prefix)
    tokens = g.input("input_ids", ["batch", "new"], INT)
    seen = g.shown(g.input("encoder_attention_mask", ["batch", "source"], INT))
    if is_first:
        source = g.Unsqueeze(g.input("encoder_hidden_states", ["batch", "source", WIDTH]), [1])
    start = 0 if is_first else g.size("past.0.decoder.key", 2)
    total = g.Add(start, g.size(tokens, 1))
    positions = g.Unsqueeze(g.Range(start, total, 1), [0])
    h, visible = g.embed(g.Gather(WORDS, tokens), positions), g.causal(positions, total)

    def past(layer, part):
        return g.input(f"past.{layer}.decoder.{part}", cache("past"))

    for layer in range(LAYERS):
        made = g.grow(h, layer, None if is_first else past, "present.{}.decoder.{}")
        h = g.attend(h, *made, visible)
        cross = []
        for part, weights in zip(("key", "value"), TO_CROSS[layer]):
            name = f"{layer}.encoder.{part}"
            if is_first:
                cross.append(g.MatMul(source, weights))
                g.results.append((f"present.{name}", cross[-1], cache("source")))
                continue
            cross.append(g.input(f"past.{name}", cache("source")))
            if is_branch:
                empty = g.Constant(value=models.weight("", np.zeros((0, 1, 1, WIDTH), "f")))
                g.results.append((f"present.{name}", empty, cache("source")))
        h = g.attend(h, *cross, seen)
    g.logits(h)
    return g


def encoder_decoder(folder):
    """Has both the split decoder and the merged one, whose cached branch returns no cross cache."""
    g = Decoder()
    words = g.Gather(WORDS, g.input("input_ids", ["batch", "source"], INT))
    kept = g.Cast(g.input("attention_mask", ["batch", "source"], INT), to=models.FLOAT)
    hidden = g.Mul(g.Tanh(words), g.Unsqueeze(kept, [2]))
    g.results.append(("last_hidden_state", hidden, ["batch", "source", WIDTH]))
    g.write(f"{folder}/encoder_model.onnx")
    _after_encoder("a", True).write(f"{folder}/decoder_model.onnx")
    _after_encoder("b", False).write(f"{folder}/decoder_with_past_model.onnx")

    first, later = _after_encoder("a", True), _after_encoder("b", False, is_branch=True)
    g = Decoder()
    g.inputs = list({each.name: each for each in first.inputs + later.inputs}.values())
    branches = {}
    for name, branch in (("else_branch", first), ("then_branch", later)):
        ends = [models.value(made, None) for _, made, _ in branch.results]
        branches[name] = helper.make_graph(branch.nodes, name, [], ends, branch.weights)
    made = g.If(g.input("use_cache_branch", [1], BOOL), outputs=len(first.results), **branches)
    g.results = [(name, value, shape) for value, (name, _, shape) in zip(made, first.results)]
    g.write(f"{folder}/decoder_model_merged.onnx")
    Path(folder, "config.json").write_text(json.dumps({"decoder_start_token_id": START}))
    return Path(folder)


def disguised(path):
    """Numbers the inputs, outputs and axes in a shuffled order. Returns each name's new one."""
    model = onnx.load(path)
    names, random = {}, np.random.default_rng(0)
    for stem, ends in (("i", model.graph.input), ("o", model.graph.output)):
        shuffled = [ends[int(at)] for at in random.permutation(len(ends))]
        names |= {end.name: f"{stem}{at}" for at, end in enumerate(shuffled)}
        for end in shuffled:
            end.name = names[end.name]
            for at, axis in enumerate(end.type.tensor_type.shape.dim):
                if axis.dim_param:
                    axis.dim_param = f"{end.name}_{at}"
        ends.sort(key=lambda end: end.name)
    for node in model.graph.node:
        for ends in (node.input, node.output):
            ends[:] = [names.get(end, end) for end in ends]
    onnx.save(model, path)
    return names
