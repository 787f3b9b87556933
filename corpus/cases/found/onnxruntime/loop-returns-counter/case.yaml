guards: the body of Loop returns its counter as a scan output
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: the documentation's formula, worked out without the oracle
