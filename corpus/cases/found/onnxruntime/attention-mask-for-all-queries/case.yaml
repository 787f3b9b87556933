guards: one row of a mask serves all queries of Attention
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
ordinary: true
