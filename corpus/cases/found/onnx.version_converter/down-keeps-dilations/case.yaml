guards: an AveragePool with dilations goes below opset 19
grade: firm
backend: python:module=onnx.version_converter,opset=13 1.24.0
symptom: load-error
says: "Unrecognized attribute: dilations"
evidence: the official checker refuses what it writes
