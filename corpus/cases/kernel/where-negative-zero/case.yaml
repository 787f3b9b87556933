guards: Where selects -0.0 from X; a Reciprocal after it shows the lost sign
grade: arguable
symptom: wrong-value
key_ops: [Where]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: the sign of a zero result is not specified
report: https://github.com/microsoft/onnxruntime/issues/32191
