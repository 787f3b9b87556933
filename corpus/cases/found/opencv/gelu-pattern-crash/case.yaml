guards: the nodes of a spelled-out Gelu have another constant
grade: firm
backend: opencv 5.1.0
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
