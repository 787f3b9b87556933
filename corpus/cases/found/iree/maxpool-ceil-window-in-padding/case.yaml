guards: with ceil_mode, the last window of MaxPool would start in the padding
grade: firm
backend: iree 3.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
