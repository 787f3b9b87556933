guards: a Clip comes before a QuantizeLinear to float8
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: ClipQuantRewrite
evidence: it runs unoptimized, and fails optimized
