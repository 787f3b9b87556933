guards: a float16 model with a subgraph is saved after optimizing, and loaded again
grade: firm
backend: ort 1.32.0
symptom: load-error
options: reload=onnx
evidence: it runs without the option
ordinary: true
