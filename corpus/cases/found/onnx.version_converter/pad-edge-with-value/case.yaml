guards: a Pad in edge mode has the attribute value, before opset 11
grade: firm
backend: python:module=onnx.version_converter 1.24.0
symptom: load-error
says: "Unrecognized attribute: value"
evidence: the official checker refuses what it writes
