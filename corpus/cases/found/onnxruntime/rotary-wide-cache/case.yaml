guards: com.microsoft.RotaryEmbedding turns part of a head, and its cache is as wide as half the head
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: the documentation's formula, worked out without the oracle
