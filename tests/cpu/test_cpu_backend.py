"""The cpu engine as a backend."""

import re
import subprocess

from building import BUILD, NODE_TESTS, NOT_WITHIN_TOLERANCE
from running import answer


def conform(backend, *flags):
    command = [BUILD / "harness", "conform", NODE_TESTS, "-b", backend, *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def counts(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return [int(count) for count in re.findall(r"(\d+) (?:passed|failed)", done.stdout)[-2:]]


def test_node_tests_pass_or_are_unsupported():
    run = answer("conform", NODE_TESTS, "-b", "cpu", status=1)
    failed = {case["name"] for case in run["results"] if case["result"] == "failed"}
    assert run["passed"] >= 2150 and failed == NOT_WITHIN_TOLERANCE


def test_the_portable_kernels_pass_too():
    chosen = "--filter=^test_(conv|gemm|matmul|qlinear|softmax|layer_norm|gelu|sigmoid)"
    passed, failed = counts(conform("cpu:isa=portable,threads=2", chosen))
    assert passed and not failed


def test_an_unknown_isa_is_refused():
    done = conform("cpu:isa=mmx")
    assert done.returncode and "no isa 'mmx'" in done.stderr


def test_no_symbol_is_also_defined_elsewhere():
    """The linker would quietly take one of the two, and the engine could run the oracle's code."""

    def defined(library):
        shown = subprocess.check_output(["nm", "-g", "--defined-only", library], text=True)
        return set(re.findall(r" [BDRT] ([A-Za-z]\w*)", shown))

    own = defined(BUILD / "backends/cpu/libcpu.a")
    assert "cpu_serve" in own
    for library in BUILD.glob("*/lib*.a"):
        assert not own & defined(library), library
