guards: ReduceL1 has noop_with_empty_axes and no axes
grade: firm
backend: opencv 5.1.0
symptom: wrong-value
evidence: onnxruntime and onnx.reference give the stored result
