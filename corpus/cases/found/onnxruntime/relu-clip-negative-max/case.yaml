guards: Relu comes before a Clip whose upper bound is negative
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: FuseReluClip
evidence: it runs unoptimized, and fails optimized
