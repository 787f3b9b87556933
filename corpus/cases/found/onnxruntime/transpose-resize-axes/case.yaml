guards: Transpose comes before a Resize with axes
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: TransposeOptimizer_CPUExecutionProvider
evidence: it runs unoptimized, and fails optimized
