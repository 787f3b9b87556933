guards: SplitToSequence has a list of lengths, in opset 12
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
