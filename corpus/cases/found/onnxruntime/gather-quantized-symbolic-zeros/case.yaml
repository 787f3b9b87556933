guards: the zero points of GatherBlockQuantized have a symbolic extent
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: it runs once the extents are fixed
