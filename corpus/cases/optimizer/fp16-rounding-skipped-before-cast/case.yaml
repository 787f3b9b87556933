guards: float16 op without a CPU kernel feeds a Cast; the float16 rounding between them is dropped and a discontinuous
  op shows it
grade: arguable
symptom: wrong-value
key_ops: [Add, Cast, ArgMax]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/18227
