guards: Shape is folded in opset 9
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
