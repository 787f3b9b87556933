guards: a MaxPool that also gives indices comes before QuantizeLinear
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: QDQPropagationTransformer
evidence: its result changes with the level
