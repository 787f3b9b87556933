guards: the attention bias of DecoderMaskedMultiHeadAttention differs over the batch
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: the documentation's formula, worked out without the oracle
ordinary: true
