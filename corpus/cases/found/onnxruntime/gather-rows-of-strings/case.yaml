guards: Gather takes a whole row of strings
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
ordinary: true
