guards: the bias of com.microsoft.Attention has a symbolic extent
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: it runs once the extents are fixed
