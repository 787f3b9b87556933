guards: STFT has neither a window nor a frame length
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: onnx.reference gives the stored result
