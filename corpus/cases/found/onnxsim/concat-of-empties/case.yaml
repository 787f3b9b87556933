guards: Concat joins empty tensors along an axis that is not empty
grade: firm
backend: python:module=onnxsim 0.8.1
symptom: load-error
culprit: eliminate_nop_with_unit
evidence: the official checker accepts the model, and refuses the rewritten one
