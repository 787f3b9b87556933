guards: the factor inside x * Sigmoid(k * x) raises the rank
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: QuickGeluFusion
evidence: its result changes with the level
