guards: a spelled-out RMS norm of a vector has a scalar scale
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: SimplifiedLayerNormFusion
evidence: it runs unoptimized, and fails optimized
same_as: optimizer/layernorm-fusion-rank1-input
