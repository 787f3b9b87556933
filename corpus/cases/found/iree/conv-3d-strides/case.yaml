guards: a Conv of three axes has strides
grade: firm
backend: iree 3.14.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
