guards: the bias before a SkipLayerNormalization widens the product
grade: firm
backend: ort 1.32.0
symptom: run-error
culprit: BiasSkipLayerNormFusion
evidence: it runs unoptimized, and fails optimized
