guards: the BatchNormalization after a MatMul has float16 statistics
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: MatMul_BatchNormalization_Fusion
evidence: it runs unoptimized, and fails optimized
