"""A store of each format still opens, whole. Beside each is what `findings --json` said of it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from running import OLD_ORT, answer, findings, harness

DUMPS = sorted(Path(__file__).parent.glob("store-*.sql"))


def holds(got, wanted):
    """Keys may have been added, but none lost or changed."""
    if isinstance(wanted, dict):
        return all(key in got and holds(got[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(holds, got, wanted))
    return got == wanted


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.stem)
def test_it_lists_replays_exports_and_merges(dump, tmp_path):
    store, merged = tmp_path / "old.db", tmp_path / "merged.db"
    with closing(sqlite3.connect(store)) as database:
        database.executescript(dump.read_text())
    wanted = json.loads(dump.with_suffix(".json").read_text())["findings"]
    harness("merge", store, "--store", merged)
    assert wanted
    for each in (store, merged):
        got = {name: f | {"id": name} for f in findings(each) for name in [f["id"], *f["aliases"]]}
        assert holds([got[finding["id"]] for finding in wanted], wanted)
    harness("report", "--store", store, "--out", tmp_path / "site")
    for finding in wanted:
        case = tmp_path / finding["id"]
        harness("export", finding["id"], "--store", store, "--out", case, "--no-run")
        assert answer("replay", case, "-b", OLD_ORT, status=1)["culprit"] == finding["culprit"]


def test_the_current_format_is_among_them(tmp_path):
    answer(
        "fuzz",
        "-b",
        "cpu",
        "--ops",
        "Neg",
        "--seed",
        1,
        "--cases",
        1,
        "--store",
        tmp_path / "new.db",
    )
    with closing(sqlite3.connect(tmp_path / "new.db")) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    assert f"store-{version}" in [dump.stem for dump in DUMPS]
