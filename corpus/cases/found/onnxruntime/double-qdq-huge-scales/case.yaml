guards: two pairs of quantizers have scales near the largest float
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: DoubleQDQPairsRemover
evidence: its result changes with the level
