"""Runs the cmocka programs of tests/unit."""

import json
import subprocess

import pytest
from building import BUILD

TARGETS = json.loads((BUILD / "meson-info/intro-targets.json").read_text())
PROGRAMS = {t["name"]: t["filename"][0] for t in TARGETS if t["name"].startswith("test-")}


@pytest.mark.parametrize("name", sorted(PROGRAMS))
def test_program(name):
    done = subprocess.run([PROGRAMS[name]], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "PASSED" in done.stdout + done.stderr
