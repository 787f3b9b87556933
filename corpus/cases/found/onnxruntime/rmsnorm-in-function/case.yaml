guards: SimplifiedLayerNormalization is inside a local function
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
