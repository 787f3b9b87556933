guards: int8 weights in blocks have no zero point, and are made unsigned
grade: firm
backend: ort 1.32.0
symptom: run-error
culprit: QDQS8ToU8Transformer
options: config.session.x64quantprecision=1
evidence: it runs without the option
