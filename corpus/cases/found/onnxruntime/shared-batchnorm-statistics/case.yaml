guards: BatchNormalization in training mode has equal constants for its parameters
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: ConstantSharing
evidence: its result changes with the level
