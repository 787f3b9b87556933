guards: int8 is dequantized, and quantized to uint8
grade: firm
backend: tract 0.23.9
symptom: load-error
evidence: onnxruntime gives the stored result
