guards: LayerNormalization returns its mean or deviation
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "op_type:LayerNormalization"
evidence: the official checker refuses what it writes
