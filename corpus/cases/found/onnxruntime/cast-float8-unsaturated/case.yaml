guards: a Cast to float8e5m2 without saturation overflows
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
