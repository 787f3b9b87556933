"""Runs the harness as a user does."""

import json
import subprocess

from building import BUILD, ROOT

HARNESS = BUILD / "harness"
CORPUS = ROOT / "corpus/cases"
INT8_CASE = CORPUS / "headline/int8-negative-clamping"
OLD_ORT, NEW_ORT = "ort:version=1.25.1", "ort:version=1.31.1"


def faulty(fault):
    """The backend of tests/tools/faulty_worker.c."""
    return f"worker:command={BUILD / 'tests/faulty-worker'},fault={fault}"


def harness(*words, status=0, **options):
    command = [HARNESS, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    wanted = status if isinstance(status, tuple) else (status,)
    assert done.returncode in wanted, done.stdout + done.stderr
    return done


def answer(*words, status=0, **options):
    return json.loads(harness(*words, "--json", status=status, **options).stdout)


def refusal(*words, **options):
    """The one line that a command prints when it cannot go on."""
    lines = harness(*words, status=2, **options).stderr.splitlines()
    assert len(lines) == 1, lines
    return lines[0]


def findings(store):
    return answer("findings", "--store", store)["findings"]
