guards: Slice starts before the first element
grade: firm
backend: mnn 3.6.1
symptom: wrong-shape
evidence: onnxruntime and onnx.reference give the stored result
