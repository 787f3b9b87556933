guards: two Transposes of int4 cancel
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: TransposeOptimizer
evidence: it runs unoptimized, and fails optimized
