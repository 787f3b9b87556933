guards: a LogSoftmax of an empty tensor crosses opset 13
grade: firm
backend: python:module=onnx.version_converter 1.24.0
symptom: run-error
says: "a 0 in the shape"
evidence: onnx.reference fails on what it writes
