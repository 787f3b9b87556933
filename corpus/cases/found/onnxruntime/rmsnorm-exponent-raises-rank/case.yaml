guards: the exponent of a spelled-out RMS norm has a higher rank than the data
grade: firm
backend: ort 1.32.0
symptom: wrong-shape
culprit: SimplifiedLayerNormFusion
evidence: its result changes with the level
