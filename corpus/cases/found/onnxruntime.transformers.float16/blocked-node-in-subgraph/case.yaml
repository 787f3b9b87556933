guards: an operator that stays in float32 is in a subgraph
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "t1_cast_to_fp16"
evidence: the official checker refuses what it writes
