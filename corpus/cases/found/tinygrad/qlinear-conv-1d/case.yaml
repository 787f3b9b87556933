guards: QLinearConv has one spatial axis
grade: firm
backend: tinygrad 0.14.0
symptom: run-error
evidence: onnxruntime and onnx.reference give the stored result
