guards: a Sub of a spelled-out layer norm has its operands swapped
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: LayerNormFusionL1
evidence: its result changes with the level
