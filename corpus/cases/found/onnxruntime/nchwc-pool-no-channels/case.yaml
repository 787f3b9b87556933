guards: a global pool has no channels
grade: firm
backend: ort 1.31.1
symptom: run-error
evidence: it calls a valid input invalid
