guards: DecoderMaskedMultiHeadAttention has a past, and no present outputs
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
