guards: a spelled-out attention layer gets data of rank 4
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: it runs unoptimized, and fails optimized
