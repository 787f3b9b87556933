guards: Gather takes its indices from a Range that starts below 0
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: GatherToSliceFusion
evidence: its result changes with the level
ordinary: true
