guards: the shape of a Reshape of an empty tensor is concatenated
grade: firm
backend: ort 1.32.0
symptom: run-error
culprit: ReshapeFusion
evidence: it runs unoptimized, and fails optimized
