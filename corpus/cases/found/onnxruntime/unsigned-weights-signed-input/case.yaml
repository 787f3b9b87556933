guards: int8 weights are made unsigned, though the input is signed
grade: firm
backend: ort 1.32.0
symptom: load-error
options: config.session.x64quantprecision=1
evidence: it runs without the option
ordinary: true
