guards: MatMulBnb4 has transB 0
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: its result follows what fresh memory is filled with
