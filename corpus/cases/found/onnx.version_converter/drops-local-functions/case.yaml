guards: the model has a local function
grade: firm
backend: python:module=onnx.version_converter 1.24.0
symptom: load-error
says: "lacks the function"
evidence: onnx.reference refuses what it writes
