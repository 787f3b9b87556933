"""No command harms a file of the user's, or a finding."""

import json
import sqlite3
from contextlib import closing

import pytest
from building import f32, model_from_text, write_case
from running import aimed, answer, erring, faulty, findings, harness, refusal

TANH = "g (float[2] x) => (float[2] y) { a = Abs(x) y = Tanh(a) }"
CRASHING = faulty("crash")
WRONG = "y[0] = y[0] + 1"
AIM = ["--ops", "Neg", "--nodes", 1, "--types", "float32", "--opset", 17, "--seed", 1, "--cases", 5]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def change(store, statement):
    with closing(sqlite3.connect(store)) as database, database:
        assert database.execute(statement).rowcount


def states(store):
    return {finding["state"] for finding in findings(store)}


@pytest.fixture
def case(tmp_path):
    return write_case(tmp_path / "mine", model_from_text(TANH), [f32(1, 2)])


@pytest.fixture
def store(tmp_path):
    aimed(CRASHING, tmp_path / "s.db", "Tanh", cases=3)
    return tmp_path / "s.db"


@pytest.fixture
def writers(case, store):
    return {
        "minimize": ["minimize", case, "-b", CRASHING],
        "check": ["minimize", case, "--check", "false {}"],
        "export": ["export", findings(store)[0]["id"], "--store", store],
        "generate": ["generate", "--count", 1, "--seed", 1],
        "report": ["report", "--store", store],
    }


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("minimize", "model.onnx"),
        ("minimize", "repro.py"),
        ("minimize", "test_data_set_3/input_0.pb"),
        ("check", "model.onnx"),
        ("export", "report.md"),
        ("generate", "case-000000/model.onnx"),
        ("report", "index.html"),
        ("report", "summary.md"),
    ],
)
@pytest.mark.parametrize("after_own", [False, True])
def test_a_users_file_is_not_replaced(command, name, after_own, writers, tmp_path):
    out = tmp_path / "out"
    if after_own:
        harness(*writers[command], "--out", out, status=(0, 1))
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("mine")
    before = contents(out)
    assert name in refusal(*writers[command], "--out", out)
    assert contents(out) == before


@pytest.mark.parametrize("command", ["minimize", "check", "export", "generate", "report"])
@pytest.mark.parametrize("listed", [True, False], ids=["listed", "of-the-first-release"])
def test_own_output_is_replaced_and_what_lies_beside_it_stays(command, listed, writers, tmp_path):
    out = tmp_path / "out"
    harness(*writers[command], "--out", out, status=(0, 1))
    for path in [] if listed else out.rglob(".harness-files"):
        path.unlink()
    notes = [folder / "notes.txt" for folder in [out, *out.rglob("*")] if folder.is_dir()]
    for note in notes:
        note.write_text("mine")
    for _ in range(2):
        harness(*writers[command], "--out", out, status=(0, 1))
    assert all(note.read_text() == "mine" for note in notes)


def test_what_only_looks_like_own_output_is_not_lost(writers, tmp_path):
    out, copy = tmp_path / "out", tmp_path / "copy"
    harness(*writers["export"], "--out", out)
    copy.mkdir()
    (copy / "model.onnx").write_bytes((out / "model.onnx").read_bytes())
    assert "is yours" in refusal(*writers["minimize"], "--out", copy)
    (out / ".harness-files").unlink()
    edited = (out / "report.md").read_bytes() + b"My notes"
    (out / "report.md").write_bytes(edited)
    harness(*writers["export"], "--out", out)
    assert (out / ".harness-replaced/report.md.old").read_bytes() == edited


def test_generate_checks_every_folder_first(tmp_path):
    words = ["generate", "--count", 200, "--nodes", 1, "--out", tmp_path]
    harness(*words, "--seed", 1)
    for path in tmp_path.rglob(".harness-files"):
        path.unlink()
    harness(*words, "--seed", 2)
    (tmp_path / "case-000199/model.onnx").write_text("mine")
    before = contents(tmp_path)
    assert "case-000199" in refusal(*words, "--seed", 3) and contents(tmp_path) == before


def test_junit_replaces_only_its_own_report(case, tmp_path):
    assert "not replaced" in refusal("conform", case, "-b", "cpu", "--junit", case / "model.onnx")
    for _ in range(2):
        harness("conform", case, "-b", "cpu", "--junit", tmp_path / "junit.xml")


@pytest.mark.parametrize(
    ("trouble", "status"),
    [
        ("raise NotImplementedError", 0),
        ("raise ValueError", (0, 1)),
        ("y = []", (0, 1)),
        ("import no_such", 2),
    ],
)
def test_a_case_that_did_not_run_is_not_fixed(trouble, status, tmp_path):
    store = ["--store", tmp_path / "s.db"]
    erring("fuzz", *AIM, *store, ERR=WRONG, status=1)
    got = erring("regress", *store, ERR=trouble, status=status)
    assert "is broken" in got["error"] if status == 2 else "could not run" in got["unchecked"][0]
    assert states(store[1]) == {"new"}
    assert not erring("fuzz", *AIM, *store, status=0)["unchecked"]
    assert states(store[1]) == {"fixed"}


def test_a_pass_on_another_processor_fixes_nothing(tmp_path):
    store = ["--store", tmp_path / "s.db"]
    erring("fuzz", *AIM, *store, ERR=WRONG, status=1)
    change(store[1], "UPDATE runs SET details = json_set(details, '$.processor', 'Old: mmx')")
    assert "Old: mmx" in erring("fuzz", *AIM, *store, status=0)["unchecked"][0]
    assert states(store[1]) == {"new"}
    change(store[1], "UPDATE checks SET build = 'an older build'")
    erring("fuzz", *AIM, *store, status=0)
    assert states(store[1]) == {"fixed"}


def test_regress_says_when_it_makes_a_store(tmp_path):
    words = ["regress", "-b", "cpu", "--store", tmp_path / "s.db"]
    assert "made a new one" in harness(*words).stdout
    assert not answer(*words)["new_store"]


def test_merge_takes_every_good_shard(store, tmp_path):
    whole = store.read_bytes()
    bad = {"cut.db": whole[:5000], "text.db": b"text", "holed.db": whole[:8192].ljust(len(whole))}
    for name, data in bad.items():
        (tmp_path / name).write_bytes(data)
    skipped = [str(tmp_path / name) for name in ["missing.db", *bad]]
    got = answer("merge", *skipped, store, "--store", tmp_path / "all.db", status=2)
    assert got["skipped"] == skipped and findings(tmp_path / "all.db") == findings(store)


def test_a_damaged_case_is_named_and_stops_nothing(store, tmp_path):
    change(store, "UPDATE variants SET model = x'ffffffff'")
    assert "damaged" in aimed(CRASHING, store, "Neg", status=0, cases=3)["unchecked"][0]
    harness("report", "--store", store, "--out", tmp_path / "site")
    assert states(store) == {"new"}


def test_the_summary_lists_what_it_counts(store, tmp_path):
    aimed("cpu", store, "Neg", cases=3)
    harness("report", "--store", store, "--out", tmp_path / "site")
    summary = (tmp_path / "site/summary.md").read_text()
    assert "1 new" in summary and findings(store)[0]["id"] in summary


def test_a_failure_at_the_time_limit_is_left_for_the_next_run(tmp_path):
    store, aim = tmp_path / "s.db", [*AIM[:2], *AIM[4:], "--nodes", 6]
    slowly = f"import time; time.sleep(0.25); {WRONG}"
    cut = erring("fuzz", *aim, "--store", store, "--time", "2s", ERR=slowly, status=1)
    assert cut["unfinished"] == 1 and not findings(store)
    other = ["--ops", "Abs", "--types", "float32", "--opset", 17, "--cases", 1, "--store", store]
    only_neg = f"if any(n.op_type == 'Neg' for n in model.graph.node): {WRONG}"
    assert erring("fuzz", *other, ERR=only_neg, status=1)["new"] == 1
    assert erring("fuzz", *other, ERR=only_neg, status=0)["findings"] == 0
    assert [finding["ops"] for finding in findings(store)] == [["Neg"]]


def test_without_feedback_the_cases_do_not_depend_on_the_jobs(tmp_path):
    """Whether this backend has a kernel depends on more than the node's types."""
    picky = "raise NotImplementedError if len(model.SerializeToString()) % 2 else ValueError('no')"
    (tmp_path / "mine.py").write_text(f"def prepare(model, device): {picky}")
    operators = []
    for jobs in (1, 3):
        store = tmp_path / f"{jobs}.db"
        words = ["--ops", "Neg,Abs,Relu,Softmax", "--nodes", 2, "--cases", 40, "--seed", 1]
        words += ["--feedback", "off", "--store", store, "-j", jobs]
        answer("fuzz", "-b", "python:module=mine", *words, cwd=tmp_path, status=1)
        with closing(sqlite3.connect(store)) as database:
            [(details,)] = database.execute("SELECT details FROM runs")
        operators.append(json.loads(details)["operators"])
    assert operators[0] == operators[1]


def test_paths_in_a_one_word_spec_are_beside_the_campaign(tmp_path):
    (tmp_path / "worker").symlink_to(CRASHING.split("=")[1].split(",")[0])
    campaign = tmp_path / "c.yaml"
    campaign.write_text("backends: ['worker:command=./worker,fault=crash']\nops: Neg\ncases: 2")
    assert answer("fuzz", "--config", campaign, "--store", tmp_path / "s.db")["cases"] == 2
