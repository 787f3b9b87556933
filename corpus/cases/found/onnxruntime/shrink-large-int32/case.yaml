guards: Shrink has an int32 that float32 cannot hold
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
