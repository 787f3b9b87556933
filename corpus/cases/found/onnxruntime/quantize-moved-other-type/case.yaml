guards: Transpose comes before a QuantizeLinear whose scale has another type
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: QDQPropagationTransformer
evidence: it runs unoptimized, and fails optimized
