guards: an operator that is run by its function body is in a graph and in its subgraph, and the model is saved
grade: firm
backend: ort 1.32.0
symptom: load-error
options: reload=onnx
evidence: it runs without the option
ordinary: true
