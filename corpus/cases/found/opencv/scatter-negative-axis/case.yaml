guards: ScatterElements has a negative axis
grade: firm
backend: opencv 5.1.0
symptom: run-error
evidence: onnxruntime and onnx.reference give the stored result
