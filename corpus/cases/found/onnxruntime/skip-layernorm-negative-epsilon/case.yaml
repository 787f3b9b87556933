guards: an Add comes before a spelled-out layer norm with a negative epsilon
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: SkipLayerNormFusion
evidence: it runs unoptimized, and fails optimized
