guards: LayerNormalization omits its bias by an empty name
grade: firm
backend: ort 1.31.1
symptom: crash
culprit: SkipLayerNormFusion
evidence: it crashes
ordinary: true
