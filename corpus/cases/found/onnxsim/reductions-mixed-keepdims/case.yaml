guards: two reductions in a row differ in keepdims
grade: firm
backend: python:module=onnxsim 0.8.1
symptom: load-error
evidence: the official checker accepts the model, and refuses the rewritten one
