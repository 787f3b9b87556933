guards: an index of GatherND is negative
grade: firm
backend: tract 0.23.9
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
