"""A short seeded run of each target. `./dev fuzz-parsers` runs them for long."""

import os
import subprocess

import pytest
from building import BUILD
from running import HARNESS
from seeds import PARSERS, write_seeds


@pytest.mark.parametrize("parser", PARSERS)
def test_mutated_files_do_no_harm(parser, tmp_path):
    write_seeds(HARNESS, tmp_path, 100)
    done = subprocess.run(
        [BUILD / "tests/fuzz-parsers", "-seed=1", "-runs=500", parser],
        cwd=tmp_path,
        env=os.environ | {"PARSER": parser},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Done 500 runs" in done.stderr, done.stderr
