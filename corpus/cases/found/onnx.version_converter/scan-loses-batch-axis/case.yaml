guards: a Scan of opset 8 reads an input, which loses its first axis
grade: firm
backend: python:module=onnx.version_converter 1.24.0
symptom: run-error
says: "refuses the inputs"
evidence: what it writes declares an input of another rank
