guards: an If with a constant condition reads a value whose Shape is folded too
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: ConstantFolding
evidence: it runs unoptimized, and fails optimized
ordinary: true
