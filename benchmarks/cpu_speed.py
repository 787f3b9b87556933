"""The cpu engine against onnxruntime: cpu_speed.py FOLDER ISA [MODEL...]"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import harness
from model_zoo import MAKERS, obtain
from real_models import SHAPES

THREADS = (1, 2)


def backends(threads: int, isa: str) -> list[str]:
    rival = f"ort:version=1.32.0,opt=all,threads={threads}"
    return ["-b", rival, "-b", f"cpu:threads={threads},isa={isa}"]


def voice_inputs(scratch: Path) -> list[str]:
    """Without noise, so that both runtimes make a sound of the same length."""
    np.savez(
        scratch / "voice.npz",
        input=np.arange(64).reshape(1, 64),
        input_lengths=np.array([64]),
        scales=np.array([0, 1, 0], np.float32),
    )
    return ["--input", str(scratch / "voice.npz")]


def real_models(folder: Path, names: list[str], isa: str, scratch: Path) -> None:
    ratios = []
    for name in names:
        inputs = voice_inputs(scratch) if name == "piper" else SHAPES.get(name, [])
        pairs = [
            harness("bench", obtain(folder, name), *backends(threads, isa), *inputs, "--time=5s")
            for threads in THREADS
        ]
        results = [pair.answer["results"] for pair in pairs]
        ratios.append([own["run_ratio"] for _, own in results])
        words = (
            f"{own['run_ratio']:.2f} of {1e3 * rival['run_seconds']:.3g} ms"
            for rival, own in results
        )
        print(f"{name}: {'; '.join(words)}", flush=True)
    means = (f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    print(f"geometric mean, on one and two threads: {'; '.join(means)}")


def generated_models(isa: str, scratch: Path) -> None:
    harness("generate", "--seed=1", "--count=300", "--out", scratch / "cases")
    for threads in THREADS:
        run = harness("bench", scratch / "cases", *backends(threads, isa), "--time=5s")
        ratio = run.answer["results"][1]["total_ratio"]
        print(f"generated models, load and run, {threads} threads: {ratio:.3f}")


def main(folder: Path, isa: str, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        real_models(folder, names or list(MAKERS), isa, Path(scratch))
        if not names:
            generated_models(isa, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
