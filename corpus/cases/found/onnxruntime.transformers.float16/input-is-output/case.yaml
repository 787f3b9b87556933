guards: an input is an output too
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "graph_output_cast_0"
evidence: the official checker refuses what it writes
