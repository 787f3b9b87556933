guards: a Slice over a whole axis has a step of 2 and omits its axes
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: EliminateSlice
evidence: its result changes with the level
ordinary: true
