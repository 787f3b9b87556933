guards: an Imputer with a value for each feature has data of rank 3
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: the documentation's formula, worked out without the oracle
