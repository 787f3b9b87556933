guards: MatMulInteger16 has two unsigned operands, and so gives uint32
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: its own schema allows the node
