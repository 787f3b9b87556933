"""No worker escapes its limits or outlives the harness, and no crash is explained away."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from building import save_text
from running import HARNESS, answer, erring, findings, harness, refusal

# Greets, reads the start of a request, and then does as it is told.
RAW_WORKER = """#!{}
import os, struct, subprocess, sys, time
os.write(1, struct.pack("=QIIQ", 16, 1, 8, 1))
os.read(0, 1 << 16)
{}
time.sleep(100)
"""
HOG = "import time; hog = b'x' * (600 << 20); time.sleep(100)"
AIM = ["--nodes", 1, "--types", "float32", "--opset", 17, "--seed", 1]


@pytest.fixture
def model(tmp_path):
    return save_text(tmp_path / "m.onnx", "g (float[2] x) => (float[2] y) { y = Neg(x) }")


def raw_worker(folder, deed):
    (folder / "worker").write_text(RAW_WORKER.format(sys.executable, deed))
    (folder / "worker").chmod(0o755)
    return f"worker:command={folder / 'worker'},opt=none"


@pytest.mark.parametrize(
    ("deed", "limit", "told"),
    [
        (f'subprocess.run([sys.executable, "-c", "{HOG}"])', "--memory=300M", "memory cap"),
        (
            f'subprocess.run([sys.executable, "-c", "{HOG}"], start_new_session=True)',
            "--memory=300M",
            "memory cap",
        ),
        ("while True: os.write(2, bytes(1 << 20))", "--memory=300M", "memory cap"),
        (
            "os.write(1, struct.pack('=QII', 1 << 20, 99, 9999))\n"
            "while True: os.write(1, b'x'); time.sleep(0.005)",
            "--timeout=1s",
            "no answer",
        ),
        ("subprocess.Popen(['sleep', '100']); os.abort()", "--timeout=1h", "SIGABRT"),
    ],
    ids=["child", "detached", "log", "trickle", "orphan"],
)
def test_the_limits_hold(deed, limit, told, model):
    got = answer("replay", model, "-b", raw_worker(model.parent, deed), limit, status=1)
    assert told in got["results"][0]["summary"]


@pytest.mark.parametrize("text", ["Loading the model", "ok"])
def test_a_stray_print_is_named(text, model):
    deed = f"os.write(1, b'{text}\\n' + struct.pack('=QIIQ', 16, 40, 8, 1))"
    assert f"wrote '{text}' on" in refusal("replay", model, "-b", raw_worker(model.parent, deed))


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_worker_and_its_children_die_with_the_harness(model):
    pids = model.with_name("pids")
    deed = f"print(os.getpid(), subprocess.Popen(['sleep', '99']).pid, file=open('{pids}', 'w'))"
    command = [HARNESS, "replay", model, "-b", raw_worker(model.parent, deed)]
    with subprocess.Popen(command) as job:
        wait_until(lambda: pids.exists() and pids.read_text())
        job.kill()
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))


LITTER = "import tempfile; open(tempfile.mkdtemp() + '/model.onnx', 'w').close()"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.mark.parametrize("deed", ["os.abort()", "pass"], ids=["crash", "hang"])
def test_a_worker_leaves_no_temporary_files(deed, model, scratch):
    spec = raw_worker(model.parent, f"{LITTER}; {deed}")
    harness("replay", model, "-b", spec, "--timeout=0.3s", status=1)
    assert not list(scratch.iterdir())


def test_the_files_of_a_crashed_server_go_at_once_and_those_of_the_start_stay(tmp_path, scratch):
    (tmp_path / "mine.py").write_text(
        f"""import os, tempfile
own = tempfile.mkdtemp()
def prepare(model, device):
    assert [each.path for each in os.scandir(tempfile.gettempdir())] == [own]
    {LITTER.removeprefix("import tempfile; ")}
    os.abort()"""
    )
    for name in "ab":
        (tmp_path / name).mkdir()
        save_text(tmp_path / name / "model.onnx", "g (float[2] x) => (float[2] y) { y = Neg(x) }")
    got = answer("conform", ".", "-b", "python:module=mine", cwd=tmp_path, status=1)
    assert [each["message"] for each in got["results"]] == ["killed by SIGABRT"] * 2
    assert not list(scratch.iterdir())


def test_the_files_that_a_killed_harness_leaves_go_with_the_next_one(model, scratch):
    command = [HARNESS, "replay", model, "-b", raw_worker(model.parent, LITTER), "--timeout=1h"]

    def left_after_another_run():
        for folder in scratch.iterdir():
            os.utime(folder, (0, 0))
        harness("replay", model, "-b", "reference")
        return list(scratch.glob("*/*/model.onnx"))

    with subprocess.Popen(command) as job:
        wait_until(lambda: list(scratch.glob("*/*/model.onnx")))
        while_it_lives = left_after_another_run()
        job.kill()
    assert while_it_lives and not left_after_another_run() and not list(scratch.iterdir())


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_that_reaches_the_worker_first_is_no_crash(sent, tmp_path):
    once = f"""import os
if not os.path.exists('{tmp_path}/sent'):
    open('{tmp_path}/sent', 'w').close()
    os.kill(os.getpid(), {int(sent)})"""
    store = tmp_path / "s.db"
    erring("fuzz", "--ops", "Neg", *AIM, "--cases", 3, "--store", store, ERR=once, status=0)
    assert (tmp_path / "sent").exists() and not findings(store)


def test_a_slow_leak_is_found(tmp_path):
    leak = "np.kept = [*getattr(np, 'kept', []), b'x' * (10 << 20)]"
    store = tmp_path / "s.db"
    words = [
        "--ops",
        "Neg",
        *AIM,
        "--large",
        0,
        "--cases",
        100,
        "--store",
        store,
        "--memory",
        "300M",
    ]
    erring("fuzz", *words, "--time", "6s", ERR=leak, status=1)
    erring("fuzz", *words, "--cases", 1, ERR=leak)
    assert any("memory cap" in finding["title"] for finding in findings(store))


DAMAGES = """
import os
ops = [node.op_type for node in model.graph.node]
if 'Abs' in ops and getattr(np, 'damaged', False) and 'Neg' not in ops: os.abort()
if 'Neg' in ops: np.damaged = True
"""


def test_a_crash_that_needs_an_earlier_model_is_stored_with_it(tmp_path):
    store, report = ["--store", tmp_path / "s.db"], tmp_path / "report"
    erring("fuzz", "--ops", "Neg,Abs,Relu", *AIM, "--cases", 30, *store, ERR=DAMAGES, status=1)
    [finding] = findings(store[1])
    assert (finding["verdict"], finding["symptom"], finding["ops"]) == ("bug", "crash", ["Neg"])
    harness("export", finding["id"], *store, "--out", report)
    assert "1 other model" in (report / "report.md").read_text()
    assert erring("replay", report / "model.onnx", ERR=DAMAGES)["symptom"] == "crash"
    assert erring("replay", report / "model.onnx")["verdict"] == "pass"


@pytest.mark.parametrize(("how", "verdict"), [("abort()", "bug"), ("kill(0, 9)", "inconclusive")])
def test_a_crash_that_never_repeats_is_kept_as_flaky(how, verdict, tmp_path):
    once = f"""import os
if not os.path.exists('{tmp_path}/sent'):
    open('{tmp_path}/sent', 'w').close()
    os.{how.replace("(0", "(os.getpid()")}"""
    store = tmp_path / "s.db"
    erring("fuzz", "--ops", "Neg", *AIM, "--cases", 3, "--store", store, ERR=once, status=0)
    assert [(each["verdict"], each["state"]) for each in findings(store)] == [(verdict, "flaky")]


def test_running_out_of_memory_is_told(model):
    model.write_bytes(model.read_bytes() + b"\x72\x00" * 3_000_000)
    limit = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=8:exitcode=99"}
    sanitized = b"__asan_init" in HARNESS.read_bytes()

    def restrict():
        if not sanitized:
            resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    got = answer(
        "replay", model, "-b", "cpu", status=2, env=os.environ | limit, preexec_fn=restrict
    )
    assert "memory" in got["error"]
