guards: DFT omits its axis by an empty name
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
ordinary: true
