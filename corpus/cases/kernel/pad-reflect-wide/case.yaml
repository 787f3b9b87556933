guards: Pad reflect with a pad >= the length of that axis
grade: arguable
symptom: run-error
key_ops: [Pad]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/16401
why: the specification defines it, but recent releases decline it on purpose
