guards: AffineGrid runs on float16
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
