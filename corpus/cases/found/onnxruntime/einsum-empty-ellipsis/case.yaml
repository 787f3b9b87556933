guards: Einsum sums an empty axis beside an ellipsis
grade: firm
backend: ort 1.31.1
symptom: crash
evidence: it crashes
