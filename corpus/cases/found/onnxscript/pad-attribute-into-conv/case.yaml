guards: a Pad with its pads in an attribute comes before Conv
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: load-error
evidence: it fails on a model that onnxruntime runs
