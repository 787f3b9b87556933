guards: QLinearAdd has an empty operand, on two threads
grade: firm
backend: ort 1.32.0
symptom: crash
options: threads=2
evidence: it crashes
varies: memory
