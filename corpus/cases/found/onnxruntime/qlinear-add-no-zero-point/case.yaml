guards: a QLinearAdd of int8 omits its optional zero points
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: its own schema allows the node
