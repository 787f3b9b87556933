"""The command line, the campaign file and the store."""

import re
import shlex
import sqlite3
import subprocess
from contextlib import closing

import onnx
import pytest
from building import ROOT
from running import CORPUS, answer, faulty, findings, harness, refusal

COMMANDS = re.findall(r"^  (\w+) ", harness("--help").stdout, re.MULTILINE)

CAMPAIGN = "seed: 7\nnodes: 3\nopset: 13-14\nops: [Add, Relu]\ntypes: [float32]\ntime: 1h30m\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_whose_flags_exist(command):
    assert f".SS harness {command} " in harness("manual").stdout
    example = shlex.split(harness(command, "--help").stdout.split("Example:")[1])
    assert example[:2] == ["harness", command]
    assert "Usage" in harness(*example[1:], "--help").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fuz", "did you mean 'fuzz'"),
        ("fuzz --tiem 5s", "did you mean '--time'"),
        ("fuzz --time", "needs a value"),
        ("fuzz --time 5x", "not a duration"),
        ("fuzz --time 1h30", "not a duration"),
        ("fuzz --cases -1", "not a whole number"),
        ("fuzz --shard 5/4", "from 0 to 4"),
        ("fuzz --ops Addd", "did you mean 'Add'"),
        ("generate", "--out is required"),
        ("generate --out x --ops Gelu --opset 9", "no case can be made"),
        ("replay", "expected 'harness replay CASE'"),
        ("replay nowhere.onnx", "nowhere.onnx: No such file"),
        ("findings", "there is no such store"),
        ("conform . -b reference", "no case"),
    ],
)
def test_bad_arguments_get_one_line(words, cause, tmp_path):
    assert cause in refusal(*words.split(), cwd=tmp_path)


def generated(folder, *words):
    harness("generate", "--out", folder, *words)
    return {p.parent.name: p.read_bytes() for p in folder.rglob("model.onnx")}


def test_a_seed_gives_the_same_cases_and_shards_divide_them(tmp_path):
    whole = generated(tmp_path / "a", "--seed", 5, "--count", 6)
    halves = [generated(tmp_path / i, "--seed", 5, "--count", 3, "--shard", f"{i}/2") for i in "01"]
    assert halves[0] | halves[1] == whole and len(set(whole.values())) == 6


@pytest.mark.parametrize(
    "saved",
    [
        CAMPAIGN.encode(),
        CAMPAIGN.replace("\n", "\r\n").encode("utf-8-sig"),
        CAMPAIGN.encode("utf-16"),
        f"---\n# nightly\n{CAMPAIGN}...\n".replace("[Add, Relu]", "Add, Relu").encode(),
    ],
)
def test_a_campaign_file_as_people_save_it_means_what_the_flags_do(saved, tmp_path):
    (tmp_path / "c.yaml").write_bytes(saved)
    from_file = generated(tmp_path / "a", "--config", tmp_path / "c.yaml")
    flags = ["--seed", 7, "--nodes", 3, "--opset", "13-14", "--ops", "Add,Relu", "--types", "float"]
    assert from_file == generated(tmp_path / "b", *flags)
    for model in map(onnx.load_from_string, from_file.values()):
        assert model.opset_import[0].version in (13, 14)
        assert {node.op_type for node in model.graph.node} <= {"Add", "Relu", "Constant"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: 1\nnodse: 3\n", "c.yaml:2: unknown key 'nodse'; did you mean 'nodes'?"),
        ("seed: 1\nseed: 2\n", "c.yaml:2: 'seed' is given twice"),
        ("time: soon\n", "c.yaml:1: time: 'soon' is not a duration"),
        ("weights:\n\tAdd: 1\n", "c.yaml:2: YAML is indented with spaces"),
        ("weights:\n  Ad: 1\n", "c.yaml:2: unknown key 'Ad'; did you mean 'Add'?"),
        ("backends:\n  - name: ort\n    version: 0.20\n", "onnxruntime 0.20.0 is not here"),
        ("```yaml\nseed: 1\n```\n", "c.yaml:1: a backtick cannot start a value"),
        ("seed:\u00a01\nnodes: 3\n", "no-break space"),
        ("seed:\n", "c.yaml:1: seed: the value is missing"),
        ("a: " + "[" * 9999, "nested too deeply"),
    ],
)
def test_a_mistake_in_a_campaign_file_is_placed(text, cause, tmp_path):
    (tmp_path / "c.yaml").write_text(text)
    assert cause in refusal("fuzz", "--config", "c.yaml", cwd=tmp_path)


def test_jobs_share_the_cases_and_the_findings(tmp_path):
    seen = []
    for jobs in (1, 3):
        store = tmp_path / f"{jobs}.db"
        aim = ["--ops", "Sub,Neg", "--nodes", 2, "--seed", 3, "--cases", 30, "--feedback", "off"]
        run = answer(
            "fuzz", "-b", faulty("operands-swapped"), *aim, "-j", jobs, "--store", store, status=1
        )
        assert 0 < run["backend_cpu_seconds"] < run["cpu_seconds"]
        seen.append(
            (run["cases"], run["tight_share"], [(f["id"], f["hits"]) for f in findings(store)])
        )
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [("PRAGMA user_version = 99", "newer harness"), ("PRAGMA application_id = 0", "not a store")],
)
def test_a_foreign_or_newer_store_is_refused_untouched(change, cause, tmp_path):
    store = tmp_path / "store.db"
    run = ["fuzz", "-b", "reference", "--seed", 1, "--cases", 1, "--store", store]
    harness(*run)
    with closing(sqlite3.connect(store)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        database.execute(change)
    before = store.read_bytes()
    assert cause in refusal(*run)
    assert store.read_bytes() == before


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("harness mi", "minimize"),
        ("harness fuzz --ti", "--timeout --time"),
        ("harness replay -b cp", "cpu"),
    ],
)
def test_bash_completes_commands_flags_and_backends(typed, offered):
    words = f"COMP_WORDS=({typed}) COMP_CWORD={typed.count(' ')}"
    script = f"{harness('completion', 'bash').stdout}{words}; _harness; echo ${{COMPREPLY[@]}}"
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered


def test_bench_gives_a_ratio_for_each_backend():
    case = CORPUS / "headline/qdq-around-flatten-u8"
    first, second = answer("bench", case, "-b", "cpu", "-b", "reference", "--time", "10ms")[
        "results"
    ]
    totals = [each["load_seconds"] + each["run_seconds"] for each in (first, second)]
    assert second["total_ratio"] == pytest.approx(totals[1] / totals[0], 1e-2)


def test_the_links_of_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
