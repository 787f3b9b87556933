guards: a Constant with value_floats is folded
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: wrong-type
culprit: constant_folding
evidence: onnxruntime gives the stored result
