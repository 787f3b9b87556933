guards: DequantizeLinear is in an opset in which its scale is float32
grade: firm
backend: python:module=onnxruntime.transformers.float16 1.32.0
symptom: load-error
says: "x_scale"
evidence: the official checker refuses what it writes
