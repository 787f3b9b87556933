"""What real models need: inputs that fit, weights in files, limits, and a way to stop."""

import json
import os
import signal
import subprocess

import numpy as np
import onnx
import pytest
from building import save_text
from running import HARNESS, NEW_ORT, answer, erring, faulty, refusal

DECODER = """g (int64[batch,sequence_length] input_ids, int64[batch,total] attention_mask,
        float[batch,past_sequence_length,4] past) => (float[batch,total,4] y) {
    e = Gather(table, input_ids) all = Concat<axis = 1>(past, e)
    f = Cast<to = 1>(attention_mask) m = Unsqueeze(f, last) y = Mul(all, m) }"""
PROBE = "if len(x) == 3: np.savez({!r}, *x)"


def test_generated_inputs_suit_a_decoder(tmp_path):
    table = np.arange(4000, dtype="f").reshape(1000, 4)
    model = save_text(tmp_path / "m.onnx", DECODER, table=table, last=[2])
    seen = tmp_path / "seen.npz"
    got = erring("replay", model, "--shape", "sequence_length=40", ERR=PROBE.format(str(seen)))
    assert got["verdict"] == "pass"
    with np.load(seen) as inputs:
        ids, mask, past = inputs.values()
    assert len(set(ids.flat)) > 20 and 0 <= ids.min() <= ids.max() < 1000
    assert set(mask.flat) == {0, 1} and mask.shape[1] == past.shape[1] + 40


def test_an_extent_that_the_weights_fix_is_found(tmp_path):
    text = "g (float[a,b,c] x) => (float[a,4,37] y) { h = Conv<strides=[2]>(x, w) y = Add(h, k) }"
    model = save_text(tmp_path / "m.onnx", text, w=np.ones((4, 11, 2), "f"), k=np.ones(37, "f"))
    got = answer("replay", model, "-b", NEW_ORT)
    assert (got["verdict"], got["input_advice"]) == ("pass", None)


def test_where_no_extent_fits_the_flag_is_named(tmp_path):
    text = "g (float[n] x) => (float[5] y) { a = Add(x, p) b = Concat<axis=0>(x, x) y = Add(b, q) }"
    model = save_text(tmp_path / "m.onnx", text, p=np.ones(7, "f"), q=np.ones(5, "f"))
    got = answer("replay", model, "-b", NEW_ORT, status=(0, 2))
    assert "--shape n=N" in (got.get("input_advice") or got["error"])


def save_with_data(folder):
    folder.mkdir(parents=True)
    text = "g (float[2,300] x) => (float[2,300] y) { y = MatMul(x, w) }"
    weights = np.random.default_rng(0).normal(size=(300, 300)).astype("f")
    path = save_text(folder / "m.onnx", text, w=weights)
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="m.data")
    return path


@pytest.mark.parametrize("backend", ["cpu", "cuda-emu", NEW_ORT, "python:module=onnx.reference"])
def test_external_weights_reach_each_backend(backend, tmp_path):
    assert answer("replay", save_with_data(tmp_path / "m"), "-b", backend)["verdict"] == "pass"


@pytest.mark.parametrize(("place", "opens"), [("blobs", True), ("private", False), (".", False)])
def test_links_lead_only_into_the_blobs_of_a_cache(place, opens, tmp_path):
    model = save_with_data(tmp_path / "snapshots/main")
    for link, folder in ((model, "blobs"), (model.with_suffix(".data"), place)):
        (tmp_path / folder).mkdir(exist_ok=True)
        link.rename(tmp_path / folder / link.suffix[1:])
        link.symlink_to(f"../../{folder}/{link.suffix[1:]}")
    if opens:
        assert answer("replay", model, "-b", NEW_ORT)["verdict"] == "pass"
    else:
        assert "leads out" in refusal("replay", model, "-b", NEW_ORT)


def test_memory_bounds_the_oracle(tmp_path):
    text = "g () => (float[1000000000] y) { y = ConstantOfShape(n) }"
    model = save_text(tmp_path / "m.onnx", text, n=[10**9])
    command = [HARNESS, "replay", model, "-b", "reference", "--memory", "300M", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        verdict = json.load(child.stdout)["verdict"]
        peak = os.wait4(child.pid, 0)[2].ru_maxrss
    assert verdict in ("inconclusive", "unsupported") and peak < 2**20


@pytest.fixture
def tanh(tmp_path):
    return save_text(tmp_path / "m.onnx", "g (float[2] x) => (float[2] y) { y = Tanh(x) }")


@pytest.mark.parametrize("command", ["replay", "compare"])
def test_time_gives_the_result_so_far(command, tanh):
    models = [tanh] * (1 + (command == "compare"))
    got = answer(command, *models, "-b", faulty("hang"), "--timeout", "1h", "--time", "1s")
    assert (got["verdict"], got["stopped"]) == ("inconclusive", True)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_log_gets_plain_lines_and_a_signal_gives_the_result_so_far(sent, tanh):
    command = [HARNESS, "replay", tanh, "-b", faulty("hang"), "--timeout", "1h", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        line = next(line for line in child.stderr if b"running the model" in line)
        child.send_signal(sent)
        got = json.loads(child.communicate(timeout=60)[0])
    assert b"\r" not in line and b"\x1b" not in line
    assert (child.returncode, got["verdict"], got["checked_share"]) == (2, "inconclusive", 0)


def test_a_long_error_keeps_its_reason(tanh):
    [result] = erring("replay", tanh, ERR="raise ValueError('path/' * 200 + 'why')")["results"]
    assert result["summary"].endswith("path/why")
