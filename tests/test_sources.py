"""The linters, and the rule on which folder may use which."""

import graphlib
import json
import os
import re
import subprocess

import pytest
from building import BUILD, ROOT

SUFFIX = os.environ.get("CLANG_TOOLS_SUFFIX", "")
MAY_USE = {
    "support": [],
    "model": ["support"],
    "oracle": ["model"],
    "backends": ["model"],
    "generator": ["oracle"],
    "minimizer": ["oracle"],
    "corpus": ["model"],
    "triage": ["minimizer"],
    "reports": ["triage", "backends"],
    "trial": ["backends", "generator", "minimizer", "corpus", "triage"],
    "diagnosis": ["trial"],
    "guidance": ["diagnosis"],
    "campaign": ["guidance", "reports"],
    "cli": ["campaign"],
}
SOLE_USERS = {"pb-c.h": "model", "protobuf-c": "model", "sqlite3.h": "triage"}
FOLDERS = [*MAY_USE, "benchmarks", "examples", "onnx_harness", "tests"]


C_FILES = ("*.[ch]", "*.cu", "*.cuh")


def sources(folder, *patterns):
    return sorted(path for pattern in patterns for path in (ROOT / folder).rglob(pattern))


def run_linter(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def reach(folder):
    return {folder}.union(*map(reach, MAY_USE[folder]))


@pytest.mark.parametrize("folder", MAY_USE)
def test_includes_keep_to_the_layers(folder):
    files = sources(folder, *C_FILES)
    assert files
    for path in files:
        allowed = reach(folder) | (reach("oracle") if path.parent.name == "reference" else set())
        for header in re.findall(r'#include ["<](.*)[">]', path.read_text()):
            used = header.split("/")[0]
            assert used != ".." and (used not in MAY_USE or used in allowed), f"{path}: {header}"
            for mark, user in SOLE_USERS.items():
                assert mark not in header or folder == user, f"{path}: {header}"


def test_no_modules_include_each_other_in_a_circle():
    """A module is a source file together with the header of the same name."""
    order = graphlib.TopologicalSorter()
    for path in (path for folder in MAY_USE for path in sources(folder, *C_FILES)):
        module = str(path.relative_to(ROOT).with_suffix(""))
        order.add(module, *set(re.findall(r'#include "(.*)\.\w+"', path.read_text())) - {module})
    modules = list(order.static_order())
    assert modules.index("model/graph") < modules.index("oracle/interpreter")


def test_clang_format():
    files = [path for folder in FOLDERS for path in sources(folder, *C_FILES)]
    run_linter(f"clang-format{SUFFIX}", "--dry-run", "--Werror", *files)


@pytest.mark.parametrize(
    "folder", sorted({str(p.parent.relative_to(ROOT)) for f in FOLDERS for p in sources(f, "*.c")})
)
def test_clang_tidy(folder):
    files = sorted((ROOT / folder).glob("*.c"))
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    assert set(files) <= {(BUILD / command["file"]).resolve() for command in commands}
    run_linter(f"clang-tidy{SUFFIX}", "-p", BUILD, "--quiet", *files)


def test_ruff():
    run_linter("ruff", "check", *FOLDERS)
    run_linter("ruff", "format", "--check", *FOLDERS)


def test_mypy():
    run_linter("mypy", *(p for f in FOLDERS if f != "tests" for p in sources(f, "*.py")))
