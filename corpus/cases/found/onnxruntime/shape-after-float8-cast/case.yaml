guards: Shape reads a Cast from float8
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: PreShapeNodeElimination
evidence: it runs unoptimized, and fails optimized
