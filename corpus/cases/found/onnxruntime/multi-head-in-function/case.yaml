guards: a MultiHeadAttention with a cache is inside a local function
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: it runs once the function is inlined
