guards: Transpose comes before a Pad with axes
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: TransposeOptimizer
evidence: it runs unoptimized, and fails optimized
