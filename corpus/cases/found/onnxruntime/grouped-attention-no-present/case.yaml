guards: GroupQueryAttention has a past, and no present outputs
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: its result follows what fresh memory is filled with
varies: memory
