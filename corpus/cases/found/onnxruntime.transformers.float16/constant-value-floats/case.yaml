guards: a Constant has value_floats
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "op_type:Constant"
evidence: the official checker refuses what it writes
