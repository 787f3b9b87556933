"""What the functions return. `print` gives a report, and `repr` the main fields."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, NoReturn, Self, TypeAlias

import onnx

Verdict: TypeAlias = Literal[
    "bug", "divergence", "portability", "inconclusive", "pass", "unsupported"
]


@dataclass(frozen=True, kw_only=True)
class _FromJson:
    @classmethod
    def _of(cls, keys: dict[str, Any], **given: object) -> Self:
        """A field has the name of its key in the program's JSON."""
        values: dict[str, Any] = {each.name: keys.get(each.name) for each in fields(cls)} | given
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class _Judged(_FromJson):
    verdict: Verdict

    def __bool__(self) -> NoReturn:
        """Otherwise `assert replay(model)` would pass on a bug."""
        raise TypeError(f"a {type(self).__name__} is neither true nor false; test its .verdict")


@dataclass(frozen=True, kw_only=True)
class _Reported(_Judged):
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, kw_only=True)
class BackendResult(_Judged):
    """The verdict on one backend."""

    backend: str
    version: str
    summary: str
    symptom: str | None
    node: str | None  # the first that is wrong
    culprit: str | None  # the optimizer pass at fault
    rule: str | None  # of the specification, on which the verdict rests
    checked_share: float  # of the nodes

    def __str__(self) -> str:
        return f"{self.backend}: {self.verdict}" + (f", {self.summary}" if self.summary else "")


@dataclass(frozen=True, kw_only=True)
class Replay(_Reported):
    """One model on some backends. The verdict is the worst of theirs."""

    symptom: str | None
    culprit: str | None
    generated_inputs: bool
    open_outputs: tuple[str, ...]  # of a pass: those in which any values are allowed
    results: tuple[BackendResult, ...]


@dataclass(frozen=True, kw_only=True)
class Difference(_FromJson):
    """One output of two models. A figure is None if it is unknown or infinite."""

    name: str
    differs: bool
    largest: float | None
    rms: float | None
    relative: float | None  # rms over the output's own
    noise: float | None  # the rms that rounding explains


@dataclass(frozen=True, kw_only=True)
class Comparison(_Reported):
    """Two models on one backend."""

    backend: str
    first_difference: str | None  # the name of a value in the first model
    generated_inputs: bool
    outputs: tuple[Difference, ...]


@dataclass(frozen=True, kw_only=True)
class Finding(_Reported):
    """One fault, with a small case that shows it. The model also holds its inputs."""

    id: str | None  # None if the time ran out before the case was minimal
    severity: str | None
    headline: str | None
    symptom: str
    culprit: str | None
    model: onnx.ModelProto = field(repr=False, compare=False)
    inputs: dict[str, Any] = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Campaign(_Reported):
    """One run of the fuzzer. The most urgent finding comes first."""

    seed: int
    cases: int
    unsupported: int
    inconclusive: int
    findings: tuple[Finding, ...]
