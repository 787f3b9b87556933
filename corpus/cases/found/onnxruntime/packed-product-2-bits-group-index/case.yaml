guards: a MatMulNBits of 2 bits has g_idx
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: it gives the stored result without its g_idx
