guards: the zero points of a MatMulNBits at accuracy level 4 are no constant
grade: firm
backend: ort 1.32.0
symptom: wrong-value
evidence: it gives the stored result at accuracy level 0
