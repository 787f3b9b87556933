"""Models as onnxruntime's own tools write them."""

import numpy as np
import onnx
import onnxruntime
import pytest
from building import model_from_text
from onnx import numpy_helper
from onnxruntime import quantization
from running import NEW_ORT, answer

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(2, 3, 4)).astype(np.float32)


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = iter([{"x": X}])

    def get_next(self):
        return next(self.left, None)


@pytest.fixture
def plain(tmp_path):
    text = "g (float[2,3,4] x) => (float[2,15] y) { p = MatMul(x, w) y = Flatten(p) }"
    model = model_from_text(text)
    weights = np.linspace(-1, 1, 20, dtype=np.float32).reshape(4, 5)
    model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    onnx.save(model, tmp_path / "plain.onnx")
    return tmp_path / "plain.onnx"


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
@pytest.mark.parametrize("element", ["QUInt8", "QInt8"])
def test_the_engine_flattens_the_quantized_product(form, element, plain):
    quantized, element = plain.with_name("quantized.onnx"), quantization.QuantType[element]
    quantization.quantize_static(
        plain,
        quantized,
        Samples(),
        quantization.QuantFormat[form],
        activation_type=element,
        weight_type=element,
    )
    [result] = answer("replay", quantized, "-b", "cpu", "--optimized")["results"]
    assert (result["verdict"], result["missed_optimizations"]) == ("pass", [])
    assert sorted(result["optimized_ops"]) == [
        "DequantizeLinear",
        "Flatten",
        "QLinearMatMul",
        "QuantizeLinear",
    ]


def test_an_optimized_model_replays_and_one_in_ort_format_is_named(plain):
    for name, status in (("optimized.onnx", 0), ("optimized.ort", 2)):
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = str(plain.with_name(name))
        onnxruntime.InferenceSession(plain, options)
        got = answer("replay", plain.with_name(name), "-b", NEW_ORT, status=status)
        assert ".ort format" in got["error"] if status else got["verdict"] == "pass"
