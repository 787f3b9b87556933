guards: the body of SequenceMap returns one value twice
grade: firm
backend: ort 1.32.0
symptom: load-error
evidence: onnx.reference gives the stored result
