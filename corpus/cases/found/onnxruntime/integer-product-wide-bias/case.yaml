guards: the bias after a scaled MatMulInteger is wider than the product
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: MatMulIntegerToFloatFusion
evidence: it runs unoptimized, and fails optimized
