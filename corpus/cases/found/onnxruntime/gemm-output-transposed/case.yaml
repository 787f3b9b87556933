guards: the result of a Gemm is both an output and transposed
grade: firm
backend: ort 1.31.1
symptom: wrong-type
culprit: GemmTransposeFusion
evidence: its result changes with the level
ordinary: true
