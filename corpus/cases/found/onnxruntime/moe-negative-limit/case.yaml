guards: the swiglu_limit of MoE is negative
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
