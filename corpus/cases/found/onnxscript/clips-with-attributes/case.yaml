guards: two Clips in a row have their bounds in attributes
grade: firm
backend: python:module=onnxscript 0.7.2
symptom: wrong-value
evidence: onnxruntime gives the stored result
