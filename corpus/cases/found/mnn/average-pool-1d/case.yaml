guards: AveragePool has one spatial axis
grade: firm
backend: mnn 3.6.1
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
