guards: a quantized Conv has a float bias in opset 10, which has no Round
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: WeightBiasQuantization
evidence: it runs unoptimized, and fails optimized
