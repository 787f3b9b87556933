guards: Mean has one operand
grade: firm
backend: mnn 3.6.1
symptom: crash
evidence: onnxruntime and onnx.reference give the stored result
