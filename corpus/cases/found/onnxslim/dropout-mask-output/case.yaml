guards: only the mask of a Dropout is an output
grade: firm
backend: python:module=onnxslim 0.1.98
symptom: load-error
culprit: dead_node_elimination
evidence: the official checker accepts the model, and refuses the rewritten one
