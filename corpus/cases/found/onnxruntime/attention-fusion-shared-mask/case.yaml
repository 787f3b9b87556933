guards: one attention mask serves a whole batch of spelled-out attention
grade: firm
backend: ort 1.32.0
symptom: run-error
culprit: AttentionFusion
evidence: it runs unoptimized, and fails optimized
ordinary: true
