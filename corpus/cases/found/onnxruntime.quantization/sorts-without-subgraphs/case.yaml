guards: only a subgraph reads a value, and the nodes are left out of order
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic 1.32.0
symptom: load-error
says: "topologically sorted"
evidence: the official checker refuses what it writes
