guards: a folded constant of uint2 has over 508 elements
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: ConstantFolding
evidence: it runs unoptimized, and fails optimized
needs: size
