"""The cost per sample of a whole run, saving included, at a million iterations and at 100,000."""

from bench import models
from bench.harness import RUNNER, interleave, scratch, seconds_of, verdict

PAIRS = 7
MOST = 1.2


def main() -> None:
    with scratch() as folder:
        model = models.one_node(folder / "one_node.onnx")

        def seconds(iterations: int) -> float:
            flags = ("--threads", 1, "--progress", "off", "--iterations", iterations)
            return seconds_of((RUNNER, model, *flags), folder)

        def cost(iterations: int) -> float:
            # Without the start-up, which would flatter the longer run.
            return (seconds(iterations) - seconds(1)) / iterations

        large, small, ratio = interleave(lambda: cost(1_000_000), lambda: cost(100_000), PAIRS)
    result = f"{ratio:.2f}x ({large * 1e6:.2f} us against {small * 1e6:.2f} us a sample)"
    verdict(f"1,000,000 against 100,000, at most {MOST}x", result, ratio <= MOST)
