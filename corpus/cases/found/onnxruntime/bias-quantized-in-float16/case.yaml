guards: the float16 bias of a quantized Conv is over 65504 steps
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: WeightBiasQuantization
evidence: its result changes with the level
ordinary: true
