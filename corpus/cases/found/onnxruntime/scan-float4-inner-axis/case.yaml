guards: Scan runs along an inner axis of float4 values
grade: firm
backend: ort 1.32.0
symptom: crash
evidence: it crashes
