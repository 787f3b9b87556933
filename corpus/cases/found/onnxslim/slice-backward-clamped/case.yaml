guards: a backward Slice starts before the first element
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
