"""Assertions for tests. They pass only on what was checked."""

from ._backends import Backend, Backends
from ._cases import FilePath, Inputs, Model, Shapes
from ._commands import compare, replay
from ._results import BackendResult, Difference


def complaint_about(result: BackendResult) -> str | None:
    if result.verdict in ("inconclusive", "unsupported"):
        return f"{result} (so it was not checked)"
    if result.verdict != "pass":
        return str(result)
    if result.rule:
        return (
            f"{result.backend}: it gave an error, which the rule '{result.rule}' allows for "
            "this case (so it was not checked)"
        )
    return None


def assert_conforms(
    model: Model,
    inputs: Inputs | None = None,
    backends: Backends | None = None,
    *,
    shapes: Shapes | None = None,
    profile: FilePath | None = None,
    timeout: float | None = None,
    memory: str | None = None,
) -> None:
    """Raises AssertionError unless every backend runs the model, and gets the verdict `pass`."""
    __tracebackhide__ = True
    got = replay(
        model, inputs, backends, shapes=shapes, profile=profile, timeout=timeout, memory=memory
    )
    # The overall verdict is `pass` even if one of the backends declined the model.
    complaints = [each for each in map(complaint_about, got.results) if each]
    complaints += [
        f"'{name}' may hold any values (so it was not checked)" for name in got.open_outputs
    ]
    if complaints:
        raise AssertionError("\n".join([*complaints, "", str(got)]))


def describe(output: Difference) -> str:
    size = "" if output.largest is None else f" by up to {output.largest:.3g}"
    return f"'{output.name}' differs{size}"


def assert_same(
    first: Model,
    second: Model,
    inputs: Inputs | None = None,
    backend: Backend | None = None,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    shapes: Shapes | None = None,
    profile: FilePath | None = None,
    timeout: float | None = None,
    memory: str | None = None,
) -> None:
    """Raises AssertionError unless the second model gives each output of the first."""
    __tracebackhide__ = True
    got = compare(
        first,
        second,
        inputs,
        backend,
        rtol=rtol,
        atol=atol,
        shapes=shapes,
        profile=profile,
        timeout=timeout,
        memory=memory,
    )
    if got.verdict != "pass" or not got.outputs:
        complaints = [describe(output) for output in got.outputs if output.differs]
        raise AssertionError(f"{', '.join(complaints) or 'no output was compared'}\n\n{got}")
