guards: a transposed matrix is multiplied by a vector
grade: firm
backend: ort 1.31.1
symptom: wrong-value
culprit: MatmulTransposeFusion
evidence: its result changes with the level
ordinary: true
