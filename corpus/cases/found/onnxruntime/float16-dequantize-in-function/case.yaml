guards: a com.microsoft.DequantizeLinear to float16 is inside a local function
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: it runs once the function is inlined
