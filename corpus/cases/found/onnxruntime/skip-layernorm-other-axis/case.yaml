guards: an Add comes before a LayerNormalization over more than the last axis
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: SkipLayerNormFusion
evidence: its result changes with the level
ordinary: true
