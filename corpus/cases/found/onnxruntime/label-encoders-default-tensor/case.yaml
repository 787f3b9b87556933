guards: the first of two LabelEncoders has a default_tensor
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: LabelEncoderFusion
evidence: its result changes with the level
