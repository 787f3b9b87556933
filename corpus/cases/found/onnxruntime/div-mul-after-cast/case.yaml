guards: the other operand of a Mul by 1/x comes from a Cast
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: DivMulFusion
evidence: it runs unoptimized, and fails optimized
ordinary: true
