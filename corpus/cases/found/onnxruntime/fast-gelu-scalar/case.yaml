guards: the tanh form of Gelu is spelled out on a scalar
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: FastGeluFusion
evidence: it runs unoptimized, and fails optimized
