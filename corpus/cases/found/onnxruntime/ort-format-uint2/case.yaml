guards: a constant of uint2 is saved in the ort format
grade: firm
backend: ort 1.32.0
symptom: load-error
culprit: ConstantFolding
options: reload=ort
evidence: it runs without the option
