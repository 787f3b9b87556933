"""The four commands. Times are in seconds, and `memory` is a size such as "16G"."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, get_args

import onnx

from ._backends import Backend, Backends, Tool, backend_flags, listed
from ._cases import FilePath, Inputs, Model, Shapes, case_words, corpus_path, model_path, read_case
from ._program import HarnessError, flags, run, scratch_folder
from ._results import BackendResult, Campaign, Comparison, Difference, Finding, Replay, Verdict

MOST_LISTED = 10


def replay(
    model: Model,
    inputs: Inputs | None = None,
    backends: Backends | None = None,
    *,
    shapes: Shapes | None = None,
    profile: FilePath | None = None,
    timeout: float | None = None,
    memory: str | None = None,
) -> Replay:
    """Runs a model on each backend, and judges the results. Missing inputs are generated."""
    with scratch_folder() as scratch:
        words = case_words(model, inputs, shapes, scratch) + backend_flags(backends, scratch)
        words += flags(profile=profile, timeout=timeout, memory=memory)
        answer = run(scratch, "replay", words)
    if answer.keys["input_advice"] and answer.keys["verdict"] not in ("bug", "divergence"):
        raise HarnessError(answer.keys["input_advice"])
    results = tuple(
        BackendResult._of(each, version=each["version"] or "", summary=each["summary"] or "")
        for each in answer.keys["results"]
    )
    open_outputs = tuple(answer.keys["open_outputs"])
    return Replay._of(answer.keys, open_outputs=open_outputs, results=results, _text=answer.text)


def compare(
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
) -> Comparison:
    """Tells whether two models differ by more than rounding, or than `rtol` and `atol`, allow."""
    if any(isinstance(each, Tool) for each in listed(backend)):
        raise TypeError("compare needs a backend that runs models; test a Tool with replay")
    with scratch_folder() as scratch:
        words = case_words(first, inputs, shapes, scratch)
        words.append(str(model_path(second, scratch, "second")))
        words += backend_flags(backend, scratch)
        words += flags(rtol=rtol, atol=atol, profile=profile, timeout=timeout, memory=memory)
        answer = run(scratch, "compare", words)
    outputs = tuple(map(Difference._of, answer.keys["outputs"]))
    return Comparison._of(answer.keys, outputs=outputs, _text=answer.text)


def minimize(
    model: Model,
    inputs: Inputs | None = None,
    backends: Backends | None = None,
    *,
    out: FilePath | None = None,
    time: float | None = None,
    shapes: Shapes | None = None,
    profile: FilePath | None = None,
    timeout: float | None = None,
    memory: str | None = None,
) -> Finding:
    """Shrinks a failing model to a few nodes. `out` is a folder for a bug report."""
    if out is not None and not all(isinstance(each, str) for each in listed(backends)):
        raise ValueError("a bug report cannot call your function; save the finding's model instead")
    with scratch_folder() as scratch:
        folder = scratch / "small" if out is None else Path(out)
        words = case_words(model, inputs, shapes, scratch) + backend_flags(backends, scratch)
        words += flags(out=folder, time=time, profile=profile, timeout=timeout, memory=memory)
        answer = run(scratch, "minimize", words)
        small, feeds = read_case(folder)
    text = answer.text.removesuffix(", written to small") if out is None else answer.text
    return Finding._of(answer.keys, model=small, inputs=feeds, _text=text)


def fuzz(
    model: Model | None = None,
    inputs: Inputs | None = None,
    backends: Backends | None = None,
    *,
    time: float | None = None,
    cases: int | None = None,
    seed: int | None = None,
    ops: Sequence[str] | None = None,
    types: Sequence[str] | None = None,
    opset: int | tuple[int, int] | None = None,
    jobs: int | None = None,
    store: FilePath | None = None,
    profile: FilePath | None = None,
    timeout: float | None = None,
    memory: str | None = None,
) -> Campaign:
    """Tests the backends on generated models, among them variations on pieces of `model`."""
    with scratch_folder() as scratch:
        where = flags(store=scratch / "findings.db" if store is None else store)
        words = where + backend_flags(backends, scratch)
        words += flags(
            corpus=corpus_path(model, inputs, scratch),
            ops=comma_list("ops", ops),
            types=comma_list("types", types),
            opset="-".join(map(str, opset)) if isinstance(opset, tuple) else opset,
        )
        words += flags(profile=profile, timeout=timeout, memory=memory)
        budget = flags(time=time, cases=cases, seed=seed, jobs=jobs)
        keys = run(scratch, "fuzz", words + budget).keys
        if keys["unfinished"]:
            finish_late_failures(scratch, words + flags(seed=keys["seed"]))
        findings = open_findings(scratch, where)
    verdicts = [finding.verdict for finding in findings]
    judged = keys["cases"] - keys["unsupported"] - keys["inconclusive"]
    verdict = min([*verdicts, "pass" if judged else "inconclusive"], key=get_args(Verdict).index)
    text = campaign_text(keys, verdict, findings)
    return Campaign._of(
        keys, verdict=verdict, seed=int(keys["seed"]), findings=findings, _text=text
    )


def comma_list(what: str, names: Sequence[str] | None) -> str | None:
    if names is None:
        return None
    if isinstance(names, str) or not names or any("," in name for name in names):
        raise ValueError(f"{what} is a list of one name or more, not {names!r}")
    return ",".join(names)


def finish_late_failures(scratch: Path, words: list[str]) -> None:
    """A failure that came too late to be minimized is taken up by the next run on its store."""
    try:
        run(scratch, "fuzz", words + flags(cases=1))
    except HarnessError as error:
        # The backend may decline that one case.
        if not str(error).startswith("nothing was tested"):
            raise


def open_findings(scratch: Path, where: list[str]) -> tuple[Finding, ...]:
    listing = {each["id"]: each for each in run(scratch, "findings", where).keys["findings"]}
    if not listing:
        return ()
    words = [*where, "--no-run", *flags(top=len(listing), out=scratch / "findings")]
    findings = []
    for exported in run(scratch, "export", words).keys["exported"]:
        keys, (model, inputs) = listing[exported["id"]], read_case(Path(exported["path"]))
        text = finding_text(keys, model, inputs)
        findings.append(Finding._of(keys, model=model, inputs=inputs, _text=text))
    return tuple(findings)


def finding_line(keys: dict[str, Any]) -> str:
    culprit = f" ({keys['culprit']})" if keys["culprit"] else ""
    return f"{keys['id']}  {keys['severity']:8}  {keys['headline']}{culprit}"


def finding_text(keys: dict[str, Any], model: onnx.ModelProto, inputs: dict[str, Any]) -> str:
    case = [onnx.printer.to_text(model.graph), *(f"{k} = {v!r}" for k, v in inputs.items())]
    message = f": {keys['message']}" if keys["message"] else ""
    parts = [finding_line(keys), indent("\n".join(case), "  ")]
    return "\n\n".join([*parts, f"{keys['backend']}: {keys['symptom']}{message}"])


def campaign_text(keys: dict[str, Any], verdict: str, findings: Sequence[Finding]) -> str:
    lines = [
        f"{verdict}: {len(findings)} finding{'s' * (len(findings) != 1)} in {keys['cases']} cases "
        f"({keys['unsupported']} unsupported, {keys['inconclusive']} inconclusive), "
        f"with seed {keys['seed']}",
        *(f"  {finding_line(vars(finding))}" for finding in findings[:MOST_LISTED]),
    ]
    if len(findings) > MOST_LISTED:
        lines.append(f"  and {len(findings) - MOST_LISTED} more")
    return "\n".join(lines)
