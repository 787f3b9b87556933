guards: ReduceLogSum has axes
grade: firm
backend: iree 3.14.0
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
