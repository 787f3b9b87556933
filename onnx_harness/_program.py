"""Finds the program `harness`, and runs it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any


class HarnessError(Exception):
    """There is no verdict: a file, an input or an option is unusable, or a backend is missing."""


@dataclass(frozen=True)
class Answer:
    keys: dict[str, Any]  # the command's JSON
    text: str  # what it prints for a reader


def find_program() -> str:
    if chosen := os.environ.get("HARNESS_PROGRAM"):
        return chosen
    # The program of the same wheel, whose environment need not be active.
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("harness") or []:
            if file.name == "harness" and (program := shutil.which(str(file.locate()))):
                return program
    in_checkout = str(Path(__file__).parents[1] / "build/harness")
    if program := shutil.which(in_checkout) or shutil.which("harness"):
        return program
    raise HarnessError("the program 'harness' was not found; set HARNESS_PROGRAM to its path")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For the files of one call. The worker looks for its function there."""
    with tempfile.TemporaryDirectory(prefix="onnx-harness-") as folder:
        yield Path(folder).absolute()


def flags(**values: object) -> list[str]:
    """Each value is one word with its flag, so none is taken for a flag itself."""
    return [f"--{name}={value}" for name, value in values.items() if value is not None]


def for_the_caller(text: str, scratch: Path) -> str:
    """Without the lines of progress, and the files and flags that carried the caller's inputs."""
    text = re.sub(r"(?m)^ *\d+ s  .*\n", "", text)
    text = re.sub(rf".*{re.escape(str(scratch))}/input_\d+\.\w+: ", "", text)
    return text.replace(f"{scratch}/", "").replace("inputs from --input", "given inputs").rstrip()


def run(scratch: Path, command: str, words: Iterable[str]) -> Answer:
    if name := os.environ.get("HARNESS_IMPORTING"):
        raise HarnessError(
            f"{name} needs a module that calls onnx_harness as it is imported; "
            "move that call into a function"
        )
    program = find_program()
    try:
        process = subprocess.Popen(
            [program, command, "--json", *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"HARNESS_PYTHON": sys.executable, "HARNESS_CALLABLES": str(scratch)},
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise HarnessError(f"cannot run {program}: {error.strerror}") from None
    with process:
        try:
            output, log = process.communicate()
        except BaseException:
            # On SIGTERM it ends its workers and removes their files, within a second.
            process.terminate()
            process.communicate()
            raise
    if process.returncode not in (0, 1, 2) or not output:
        raise HarnessError(f"{program} ended with status {process.returncode}:\n{log}")
    keys = json.loads(output)
    if process.returncode == 2:
        raise HarnessError(for_the_caller(keys["error"], scratch))
    return Answer(keys, for_the_caller(log, scratch))
