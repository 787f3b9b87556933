guards: a global pool has no channels
grade: firm
backend: ort 1.31.1
symptom: load-error
culprit: NchwcTransformer
evidence: it runs unoptimized, and fails optimized
