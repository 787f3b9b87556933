guards: QuantizeLinear omits its zero point by an empty name
grade: firm
backend: tract 0.23.9
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
