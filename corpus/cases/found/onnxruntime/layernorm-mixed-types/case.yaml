guards: a spelled-out layer norm starts with a Cast from float16, and has float32 parameters
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: LayerNormFusionL1
evidence: it runs unoptimized, and fails optimized
ordinary: true
