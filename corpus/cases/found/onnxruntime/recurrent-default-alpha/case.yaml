guards: a GRU leaves the alpha of ThresholdedRelu to its default
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: it gives the stored result once the default alpha is spelled out
