guards: one constant is a weight of MatMul and an operand of Add
grade: firm
backend: python:module=onnxruntime.quantization,method=qoperator,activations=uint8 1.32.0
symptom: load-error
says: "QLinearAdd"
evidence: onnxruntime refuses what it writes
