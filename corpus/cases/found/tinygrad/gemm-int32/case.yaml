guards: Gemm has int32 operands
grade: firm
backend: tinygrad 0.14.0
symptom: wrong-type
evidence: onnx.reference gives the stored result
