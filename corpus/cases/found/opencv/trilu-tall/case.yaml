guards: Trilu has more rows than columns
grade: firm
backend: opencv 5.1.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
