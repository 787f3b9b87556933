guards: a symbolic extent of 1 is broadcast in the ellipsis of Einsum
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
ordinary: true
