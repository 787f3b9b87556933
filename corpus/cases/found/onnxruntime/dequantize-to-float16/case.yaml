guards: a DequantizeLinear to float16 spells out its output_dtype
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
