guards: Shape reads the statistics of a SimplifiedLayerNormalization over two axes
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: ConstantFolding
evidence: its result changes with the level
