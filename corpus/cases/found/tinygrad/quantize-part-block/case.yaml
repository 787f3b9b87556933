guards: the last block of QuantizeLinear is not full
grade: firm
backend: tinygrad 0.14.0
symptom: run-error
evidence: onnxruntime and onnx.reference give the stored result
