guards: a MatMul is scaled by an infinite constant
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: MatMulScaleFusion
evidence: it runs unoptimized, and fails optimized
