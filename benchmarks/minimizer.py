"""The minimizer beside Polygraphy, and as models grow."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import onnx
from measuring import OLD_ORT, harness
from planting import chain, plant

CHECK = """
import sys, numpy as np, onnxruntime as ort
def run(level):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel(level)
    session = ort.InferenceSession("polygraphy_debug.onnx", options)
    return session.run(None, {i.name: np.ones(i.shape, np.float32) for i in session.get_inputs()})
sys.exit(not all(np.allclose(a, b, atol=1e-3) for a, b in zip(run(0), run(99))))
"""


def ours(folder: Path, nodes: int, seed: int) -> tuple[float, int]:
    onnx.save(plant(chain(nodes - 3, seed), nodes * (seed + 1) // 7, 8), folder / "big.onnx")
    run = harness("minimize", folder / "big.onnx", "-b", OLD_ORT, "--out", folder / "small")
    return run.seconds, run.answer["nodes_after"]


def polygraphy(folder: Path) -> tuple[float, int]:
    tool = [Path(sys.executable).with_name("polygraphy"), "debug", "reduce", "big.onnx"]
    flags = ["-o", "reduced.onnx", "--check", sys.executable, "check.py"]
    (folder / "check.py").write_text(CHECK)
    start = time.perf_counter()
    subprocess.run([*map(str, tool), *flags], cwd=folder, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start, len(onnx.load(folder / "reduced.onnx").graph.node)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pairs = [(ours(folder, 50, seed), polygraphy(folder)) for seed in range(5)]
        times = [median(pair[tool][0] for pair in pairs) for tool in (0, 1)]
        print(f"50 nodes: {times[0]:.2f} s, {times[1] / times[0]:.0f} times faster than Polygraphy")
        print("nodes left, by us and by Polygraphy:", [(a[1], b[1]) for a, b in pairs])
        for nodes in (500, 5000):
            seconds, left = ours(folder, nodes, 2)
            print(f"{nodes} nodes: {seconds / times[0]:.1f} times as long, to {left} nodes")


if __name__ == "__main__":
    main()
