guards: the zero point of a quantized Where is an initializer that may be overridden
grade: firm
backend: ort 1.31.1
symptom: crash
culprit: QDQSelectorActionTransformer
evidence: it crashes
