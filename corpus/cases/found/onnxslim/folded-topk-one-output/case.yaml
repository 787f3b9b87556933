guards: a TopK of constants has one result that is an output and one that is used
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: load-error
culprit: constant_folding
evidence: it fails on a model that onnxruntime runs
