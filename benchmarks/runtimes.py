"""The six runtimes that have adapters: runtimes.py FOLDER [RUNTIME...] [FLAGS]

It installs them into FOLDER, which takes 1.1 GB. For each it replays the bugs in the corpus and the
cases of its refusals, runs the node tests, and fuzzes it into a new store in FOLDER. It needs
`harness fetch node-tests`, clang for tinygrad, and g++ for TVM. The exit status is 1 if a case does
not do as it is recorded to.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from fnmatch import fnmatchcase
from pathlib import Path

import onnx
import yaml
from measuring import HARNESS, harness

ROOT = Path(__file__).resolve().parents[1]
# These compile each model, so they get smaller cases.
COMPILERS = ["tinygrad", "tvm", "iree"]
RUNTIMES = ["opencv", "tract", "mnn", *COMPILERS]
HEADER = '<ir_version: 10, opset_import: ["" : 23]> g '
LIMITS = ["--timeout", "40s", "--memory", "2G"]


def install(folder: Path) -> Path:
    python = folder / "bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pins = Path(__file__).with_name("runtimes-requirements.txt")
    pip = [sys.executable, "-m", "pip", "--python", str(python)]
    subprocess.run([*pip, "install", "-q", "--only-binary", ":all:", "-r", str(pins)], check=True)
    return python


def replay_bugs(runtime: str, spec: str) -> bool:
    folder = ROOT / "corpus/cases/found" / runtime
    results = harness("conform", folder, "-b", spec, "--allowed-sets", *LIMITS).answer["results"]
    shown = 0
    for result in results:
        symptom = yaml.safe_load((folder / result["name"] / "case.yaml").read_text())["symptom"]
        crashed = "killed by" in (result["message"] or "")
        if result["result"] == "failed" and crashed == (symptom == "crash"):
            shown += 1
        else:
            print(f"  {result['name']}: {result['result']}: {result['message']}")
    print(f"{runtime}: {shown} of {len(results)} bugs show")
    return shown == len(results)


def replay_refusals(runtime: str, spec: str) -> bool:
    knowledge = ROOT / "backends/python/runtimes" / runtime / "knowledge.yaml"
    entries = yaml.safe_load(knowledge.read_text())["refusals"]
    with tempfile.TemporaryDirectory() as scratch:
        # A run in which every case is unsupported would be an error.
        texts = {"plain": "(float[2] x) => (float[2] y) { y = Neg(x) }"}
        texts |= {str(number): entry["case"] for number, entry in enumerate(entries)}
        for name, text in texts.items():
            Path(scratch, name).mkdir()
            model = onnx.parser.parse_model(text if text.startswith("<") else HEADER + text)
            onnx.save(model, Path(scratch, name, "model.onnx"))
        results = harness("conform", scratch, "-b", spec, *LIMITS).answer["results"]
    met = 0
    for result in (each for each in results if each["name"] != "plain"):
        entry, said = entries[int(result["name"])], result["message"] or ""
        glob = entry["pattern"].lower().replace("{operator}", "*")
        if result["result"] == "unsupported" and fnmatchcase(said.lower(), glob):
            met += 1
        else:
            print(f"  {entry['case']}: {result['result']}: {said}")
    print(f"{runtime}: {met} of {len(entries)} refusals are met")
    return met == len(entries)


def run_node_tests(runtime: str, spec: str, stride: int) -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    tests = (cache / "harness/node-tests" / onnx.__version__).rglob("model.onnx")
    names = sorted(model.parent.name for model in tests)[::stride]
    sample = ["--filter", f"^({'|'.join(names)})$"] if stride > 1 else []
    got = harness("conform", "node-tests", "-b", spec, *LIMITS, *sample).answer
    counts = ", ".join(f"{got[key]} {key}" for key in ("passed", "failed", "unsupported"))
    print(f"{runtime}: of {got['total']} node tests, {counts}")


def cpu_seconds(process: str) -> float:
    """Of a process and all below it, living or ended."""
    try:
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [child for path in lists for child in path.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def fuzz(runtime: str, spec: str, folder: Path, seconds: float, seed: int) -> None:
    """Bounded by CPU time, since the machine may be busy."""
    store = Path(tempfile.mkdtemp(prefix=f"{runtime}-", dir=folder), "harness.db")
    small = ["--nodes", "3", "--large", "0"] if runtime in COMPILERS else []
    words = ["fuzz", "-b", spec, "--seed", str(seed), "--time", "24h", "--json", *LIMITS, *small]
    with tempfile.TemporaryFile() as output:
        command = [str(HARNESS), *words, "--store", str(store)]
        process, spent = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL), 0.0
        while process.poll() is None and spent < seconds:
            time.sleep(1)
            spent = max(spent, cpu_seconds(str(process.pid)))
        process.send_signal(signal.SIGINT)
        process.wait()
        output.seek(0)
        got = json.load(output)
    if "error" in got:
        raise SystemExit(got["error"])
    counts = ", ".join(f"{got[key]} {key}" for key in ("cases", "unsupported", "findings"))
    print(f"{runtime}: in {spent:.0f} CPU-seconds, {counts}, in {store}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("runtimes", nargs="*", default=RUNTIMES)
    parser.add_argument("--only", choices=["bugs", "refusals", "node-tests", "fuzz"])
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time, to fuzz each")
    parser.add_argument("--seed", type=int, default=102)
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="take each N-th node test"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.runtimes) - set(RUNTIMES):
        parser.error(f"{min(unknown)} is none of {', '.join(RUNTIMES)}")
    python, as_recorded = install(arguments.folder.absolute()), True
    for runtime in arguments.runtimes:
        spec = f"{runtime}:python={python}"
        if arguments.only in (None, "bugs"):
            as_recorded &= replay_bugs(runtime, spec)
        if arguments.only in (None, "refusals"):
            as_recorded &= replay_refusals(runtime, spec)
        if arguments.only in (None, "node-tests"):
            run_node_tests(runtime, spec, arguments.every)
        if arguments.only in (None, "fuzz"):
            fuzz(runtime, spec, arguments.folder, arguments.seconds, arguments.seed)
    sys.exit(not as_recorded)


if __name__ == "__main__":
    main()
