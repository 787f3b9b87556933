guards: a dilated Conv has SAME padding
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
