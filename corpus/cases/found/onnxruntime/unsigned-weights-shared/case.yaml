guards: int8 weights are made unsigned, and their dequantized values have two consumers
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: QDQS8ToU8Transformer
options: config.session.x64quantprecision=1
evidence: it runs without the option
ordinary: true
