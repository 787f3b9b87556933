guards: the Div of a spelled-out layer norm has its operands swapped
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: LayerNormFusionL1
evidence: it runs unoptimized, and fails optimized
