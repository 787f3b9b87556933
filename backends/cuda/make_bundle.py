"""Make the folder for a GPU machine: make_bundle.py HARNESS FOLDER"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

HERE = Path(__file__).parent
MOST_BYTES = 64 << 20


def add_scripts_and_workloads(folder: Path) -> None:
    shutil.copy(HERE / "bundle-run", folder / "run")
    shutil.copytree(HERE / "workloads", folder / "workloads", ignore=shutil.ignore_patterns("__*"))
    subprocess.run([sys.executable, "-B", folder / "workloads/onnx_net.py"], check=True)


def main() -> None:
    harness, folder = map(Path, sys.argv[1:])
    if b".nv_fatbin" not in harness.read_bytes():
        sys.exit(f"{harness} was built without nvcc, so it has no kernels for a GPU.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    node_tests = subprocess.check_output([harness, "fetch", "node-tests"], text=True).strip()
    with tarfile.open(folder / "node-tests.tar.gz", "w:gz") as archive:
        archive.add(node_tests, "node")
    add_scripts_and_workloads(folder)
    subprocess.run(["strip", "--strip-debug", harness, "-o", folder / "harness"], check=True)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    if size > MOST_BYTES:
        sys.exit(f"{folder} holds {size >> 20} MiB, which is over {MOST_BYTES >> 20}.")
    print(f"{folder} holds {size / 1e6:.0f} MB. Copy it to the GPU machine, and start ./run there.")


if __name__ == "__main__":
    main()
