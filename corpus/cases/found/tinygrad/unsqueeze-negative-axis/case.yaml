guards: Unsqueeze has two axes, and one is negative
grade: firm
backend: tinygrad 0.14.0
symptom: run-error
evidence: onnx.reference gives the stored result
