guards: Resize tf_crop_and_resize given scales and an roi narrower than the input
grade: arguable
symptom: wrong-shape
key_ops: [Resize]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: ONNX shape inference and the Python reference also ignore roi (onnx issue 5783)
report: https://github.com/microsoft/onnxruntime/issues/10727
