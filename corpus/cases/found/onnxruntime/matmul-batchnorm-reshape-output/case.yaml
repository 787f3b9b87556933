guards: the Reshape between MatMul and BatchNormalization is also an output
grade: firm
backend: ort 1.32.0
symptom: wrong-type
culprit: MatMul_BatchNormalization_Fusion
evidence: it runs unoptimized, and fails optimized
ordinary: true
