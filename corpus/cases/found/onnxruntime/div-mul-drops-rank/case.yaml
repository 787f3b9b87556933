guards: the 1 of a Mul by 1/x has a higher rank than the other operands
grade: firm
backend: ort 1.31.1
symptom: wrong-shape
culprit: DivMulFusion
evidence: its result changes with the level
