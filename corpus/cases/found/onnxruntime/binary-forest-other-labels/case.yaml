guards: the two labels of a tree classifier are not 0 and 1
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
ordinary: true
