guards: Transpose comes before a QuantizeLinear whose float16 steps pass the largest value
grade: firm
backend: ort 1.32.0
symptom: wrong-value
culprit: QDQPropagationTransformer
evidence: its result changes with the level
