"""Real models, and models that grow: large_models.py [minimize|grow]"""

import sys
import tempfile
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from measuring import OLD_ORT, harness
from planting import chain, plant


def minilm(name: str) -> str:
    return str(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx"))


def minimize(folder: Path) -> None:
    model = onnx.load(minilm("model"))
    residuals = [i for i, node in enumerate(model.graph.node) if node.name.endswith("output/Add")]
    onnx.save(plant(model, residuals[len(residuals) // 2], 384), folder / "planted.onnx")
    run = harness("minimize", folder / "planted.onnx", "-b", OLD_ORT, "--out", folder / "small")
    print(
        f"minimize: {run.answer['nodes_before']} to {run.answer['nodes_after']} nodes "
        f"in {run.seconds:.0f} s"
    )


def grow(folder: Path) -> None:
    runs = []
    for nodes, rows in ((10000, 1), (100000, 1), (10, 100000), (10, 1000000)):
        onnx.save(chain(nodes, 0, rows), folder / "chain.onnx")
        runs.append(harness("replay", folder / "chain.onnx", "-b", "cpu"))
    for what, (small, large) in (("nodes", runs[:2]), ("elements", runs[2:])):
        print(
            f"ten times the {what}: {large.seconds / small.seconds:.1f} times the time, "
            f"{large.megabytes / small.megabytes:.1f} times the memory"
        )


if __name__ == "__main__":
    for step in sys.argv[1:] or ["minimize", "grow"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"minimize": minimize, "grow": grow}[step](Path(scratch))
