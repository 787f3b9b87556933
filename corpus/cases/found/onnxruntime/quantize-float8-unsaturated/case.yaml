guards: a QuantizeLinear to float8e4m3fn without saturation overflows
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
