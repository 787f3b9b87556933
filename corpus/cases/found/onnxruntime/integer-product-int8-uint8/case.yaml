guards: a scaled MatMulInteger multiplies int8 by uint8
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: MatMulIntegerToFloatFusion
evidence: it runs unoptimized, and fails optimized
