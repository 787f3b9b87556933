guards: a QLinearSoftmax of opset 11 lies between two Transposes
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: TransposeOptimizer
evidence: its result changes with the level
