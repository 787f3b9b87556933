guards: Relu comes before a float64 Clip
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: FuseReluClip
evidence: it runs unoptimized, and fails optimized
