guards: a Conv names its bias with an empty text
grade: firm
backend: python:module=onnxruntime.quantization,method=dynamic 1.32.0
symptom: load-error
says: "empty string"
evidence: the official checker refuses what it writes
