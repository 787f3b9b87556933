guards: the result of QLinearAveragePool is beyond int32 before it is saturated
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: the documentation's formula, worked out without the oracle
