guards: float32 Erf of NaN
grade: arguable
symptom: wrong-value
key_ops: [Erf]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0]
passes_on: [1.31.1]
why: the operator text does not mention NaN; upstream fixed it
report: https://github.com/microsoft/onnxruntime/issues/28462
