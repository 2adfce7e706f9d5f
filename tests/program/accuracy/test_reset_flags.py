"""A stream whose data says, chunk by chunk, whether to forget the state."""

import numpy as np
import pytest

from tests.program.graphs import BOOL, Graph
from tests.program.loops.test_stream import ROW, WIDTH, saved, weights

CHUNKS = 12


@pytest.mark.parametrize(("resets", "code"), [(CHUNKS, 3), (1, 0), (0, 0)])
def test_a_state_that_every_chunk_resets_settles_no_gate(runner, resets, code):
    g = Graph()
    kept = g.Where(g.input("is_first", [1, 1], BOOL), 0.0, g.input("h", ROW))
    state = g.Tanh(g.Add(g.MatMul(g.input("x", ROW), weights(0)), g.MatMul(kept, weights(1))))
    model = saved(g, [(g.MatMul(state, weights(2, WIDTH, 3)), [1, 3]), (state, ROW)])
    heard = np.random.default_rng(0).normal(size=(CHUNKS, WIDTH)).astype(np.float32)
    np.savez("call.npz", x=heard, is_first=(np.arange(CHUNKS) < resets)[:, None])
    flags = ("--stream", "--data", "call.npz", "--min-sqnr", 40)
    result = runner("accuracy", model, model, *flags, code=code)
    assert ("state_frozen" in result.warnings) == (code == 3)
