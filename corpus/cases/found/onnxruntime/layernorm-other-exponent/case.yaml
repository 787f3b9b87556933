guards: a spelled-out layer norm has a Pow whose exponent is not 2
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: LayerNormFusionL1
evidence: its result changes with the level
