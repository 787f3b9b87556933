guards: tf_crop_and_resize keeps the size of its input
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: onnx.reference gives the stored result
