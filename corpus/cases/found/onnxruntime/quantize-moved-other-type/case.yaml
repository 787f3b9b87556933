guards: Transpose comes before a QuantizeLinear whose scale has another type
grade: firm
backend: ort 1.31.1
symptom: load-error
evidence: it declines the model unoptimized, and calls its own rewrite invalid
