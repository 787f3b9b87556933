"""Real models, and models that grow: large_models.py [minimize|grow|bench]"""

import sys
import tempfile
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from measuring import NEW_ORT, OLD_ORT, harness
from planting import chain, plant

RESNET = Path(onnx.__file__).parent / "backend/test/data/light/light_resnet50.onnx"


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


def bench(folder: Path) -> None:
    harness("generate", "--seed=1", "--count=300", "--out", folder / "cases")
    tokens = ["--shape", "batch_size=1", "--shape", "sequence_length=128"]
    for threads in (1, 2):
        pair = ["-b", f"{NEW_ORT},opt=all,threads={threads}", "-b", f"cpu:threads={threads}"]
        for name, key, words in (
            ("generated models, load and run", "total_ratio", [str(folder / "cases")]),
            ("MiniLM", "run_ratio", [minilm("model"), *tokens]),
            ("ResNet-50", "run_ratio", [str(RESNET)]),
        ):
            ratio = harness("bench", *words, *pair, "--time=15s").answer["results"][1][key]
            print(f"{threads} threads, {name}: cpu takes {ratio:.3f} times as long as onnxruntime")


if __name__ == "__main__":
    for step in sys.argv[1:] or ["minimize", "grow", "bench"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"minimize": minimize, "grow": grow, "bench": bench}[step](Path(scratch))
