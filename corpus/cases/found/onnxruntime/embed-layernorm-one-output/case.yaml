guards: EmbedLayerNormalization omits its optional mask index
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: its own schema allows the node
