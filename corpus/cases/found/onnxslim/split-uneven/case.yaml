guards: Split with num_outputs has a shorter last part
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
