guards: two equal nodes differ in an omitted output
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: CommonSubexpressionElimination
evidence: it runs unoptimized, and fails optimized
