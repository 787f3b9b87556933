"""Writes a starting corpus for each parser: seeds.py HARNESS FOLDER"""

import gzip
import io
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml
from onnx import numpy_helper
from picturing import WRITERS

ROOT = Path(__file__).parents[2]
PARSERS = [
    "model",
    "tensor",
    "npy",
    "archive",
    "image",
    "campaign",
    "motif",
    "domain",
    "knowledge",
    "protocol",
]


def record(tag, payload):
    return struct.pack("=II", tag, len(payload)) + payload


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def npz(save, arrays):
    save(stream := io.BytesIO(), *arrays)
    return stream.getvalue()


def motifs():
    for path in sorted(ROOT.glob("generator/motifs/*.yaml")):
        whole = yaml.load(path.read_text(), yaml.BaseLoader)
        for name, motif in whole["motifs"].items():
            yield yaml.dump(whole | {"motifs": {name: motif}}, sort_keys=False, width=999).encode()


def write_seeds(harness, folder, count):
    with tempfile.TemporaryDirectory() as cases:
        words = ["generate", "--seed=1", "--nodes=2", f"--count={count}", "--out", cases]
        subprocess.run([harness, *words], check=True, capture_output=True)
        models = [path.read_bytes() for path in sorted(Path(cases).rglob("*.onnx"))]
        tensors = [path.read_bytes() for path in sorted(Path(cases).rglob("*.pb"))][:200]
    arrays = [np.eye(2, order="F"), np.array(["a", "bc"]), np.array(True), np.ones(3, ">i2")]
    one, template = struct.pack("=Q", 1), (ROOT / "cli/nightly/campaign.yaml").read_bytes()
    seeds = {
        "model": models,
        "tensor": [*tensors, numpy_helper.from_list(arrays[:1]).SerializeToString()],
        "npy": map(npy, arrays),
        "archive": [
            npz(np.savez, arrays),
            npz(np.savez_compressed, arrays),
            gzip.compress(models[0], mtime=0),
        ],
        "image": [
            write(np.eye(6, 3 * n, dtype=np.uint8).reshape(6, 3, n))
            for write in WRITERS
            for n in (1, 3)
        ],
        "campaign": [
            template,
            b"weights: {Add: 3}\nsuppressions: [{op: Add, reason: r}]\nshard: 1/2\nopset: 9-13",
            b"backends: [{name: ort, lib: a}, 'cpu:isa=avx2']\nops: [Add]\ntypes: int8",
            (ROOT / "oracle/profiles/default.yaml").read_bytes(),
        ],
        "motif": motifs(),
        "domain": [
            (ROOT / name).read_bytes()
            for name in ("examples/domain.yaml", "oracle/domains/com.microsoft.yaml")
        ],
        "knowledge": map(Path.read_bytes, sorted(ROOT.glob("backends/python/**/knowledge.yaml"))),
        "protocol": [
            b"".join(record(tag, number) for tag in tags) + record(60, tensor)
            for tags, number in ((range(1, 48), one), (range(43, 48), b"\xff" * 8))
            for tensor in tensors[:10]
        ],
    }
    for parser in PARSERS:
        (folder / parser).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(seeds[parser]):
            (folder / parser / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]), 2000)
