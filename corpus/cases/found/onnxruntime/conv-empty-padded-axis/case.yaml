guards: a Conv over four axes pads one that is empty
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
