guards: only the second of two BRANCH_EQ on one feature sends NaN the true way
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
