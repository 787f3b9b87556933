guards: Expand turns an extent of 1 into 0
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: ExpandElimination
evidence: its result changes with the level
