guards: one value is flattened twice
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
