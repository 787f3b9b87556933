"""The cpu engine against onnxruntime: cpu_speed.py FOLDER [MODEL...]

Each line has a ratio for the best instruction set and for AVX2, on one thread and then on two.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from measuring import harness
from model_zoo import MAKERS, obtain
from real_models import SHAPES

THREADS = (1, 2)


def bench(threads: int, *words: object) -> list[dict[str, float]]:
    specs = [f"ort:version=1.32.0,opt=all,threads={threads}"]
    specs += [f"cpu:threads={threads}", f"cpu:threads={threads},isa=avx2"]
    run = harness("bench", *words, *(f"--backend={spec}" for spec in specs), "--time=5s")
    return list(run.answer["results"][1:])


def show(title: str, ratios: Iterable[float], digits: int = 2) -> None:
    print(title, *(f"{ratio:.{digits}f}" for ratio in ratios), sep=" | ", flush=True)


def voice_inputs(scratch: Path) -> list[str]:
    """Without noise, so that both runtimes make a sound of the same length."""
    np.savez(
        scratch / "voice.npz",
        input=np.arange(64).reshape(1, 64),
        input_lengths=np.array([64]),
        scales=np.array([0, 1, 0], np.float32),
    )
    return ["--input", str(scratch / "voice.npz")]


def real_models(folder: Path, names: list[str], scratch: Path) -> None:
    rows = []
    for name in names:
        path = obtain(folder, name)
        inputs = voice_inputs(scratch) if name == "piper" else SHAPES.get(name, [])
        rows.append([own["run_ratio"] for count in THREADS for own in bench(count, path, *inputs)])
        show(name, rows[-1])
    show("geometric mean", map(statistics.geometric_mean, zip(*rows, strict=True)))


def generated_models(cases: Path) -> None:
    harness("generate", "--seed=1", "--count=300", "--out", cases)
    ratios = [own["total_ratio"] for count in THREADS for own in bench(count, cases)]
    show("generated models, load and run", ratios, digits=3)


def main(folder: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if not names:
            generated_models(Path(scratch, "cases"))
        real_models(folder, names or list(MAKERS), Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
