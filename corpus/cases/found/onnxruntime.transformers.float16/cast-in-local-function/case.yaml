guards: a local function casts to float32
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "op_type:Part"
evidence: the official checker refuses what it writes
