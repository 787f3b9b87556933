guards: a BatchNormalization in training mode has constant statistics, and runs twice
grade: firm
backend: ort 1.32.0
symptom: nondeterministic
evidence: its second run on the same inputs gives another result
needs: runs
