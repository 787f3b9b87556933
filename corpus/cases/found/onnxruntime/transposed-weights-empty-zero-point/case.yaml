guards: signed weights omit their zero point by an empty name, and are transposed
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: TransposeOptimizer
evidence: it runs unoptimized, and fails optimized
