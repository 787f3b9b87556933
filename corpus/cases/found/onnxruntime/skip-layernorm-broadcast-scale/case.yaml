guards: an Add comes before a LayerNormalization whose scale broadcasts
grade: firm
backend: ort 1.31.1
symptom: run-error
culprit: SkipLayerNormFusion
evidence: it runs unoptimized, and fails optimized
same_as: optimizer/skiplayernorm-fusion-gamma-rank
