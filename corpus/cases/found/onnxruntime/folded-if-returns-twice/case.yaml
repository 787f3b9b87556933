guards: an If with a constant condition returns one value twice
grade: firm
backend: ort 1.32.0
symptom: wrong-type
culprit: ConstantFolding
evidence: it runs unoptimized, and fails optimized
