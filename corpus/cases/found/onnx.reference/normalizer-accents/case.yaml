guards: StringNormalizer meets a letter with an accent
grade: firm
backend: python:module=onnx.reference 1.22.0
symptom: wrong-value
evidence: onnxruntime gives the stored result
