guards: a cubic Resize follows a Transpose from channels last
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: TransposeOptimizer_CPUExecutionProvider
evidence: it runs unoptimized, and fails optimized
ordinary: true
