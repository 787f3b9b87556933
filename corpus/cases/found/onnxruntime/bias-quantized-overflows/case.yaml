guards: the float bias of a quantized Conv is over 2^31 steps
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: WeightBiasQuantization
evidence: its result changes with the level
ordinary: true
