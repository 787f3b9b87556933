guards: the indices of GatherElements are shorter on another axis
grade: firm
backend: openvino 2026.5.1
symptom: load-error
evidence: it fails on a model that onnxruntime runs
