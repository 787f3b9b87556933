guards: the constant of an Add is 1e-12
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: wrong-value
evidence: onnxruntime gives the stored result
