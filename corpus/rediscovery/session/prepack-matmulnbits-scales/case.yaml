guards: accuracy_level 4, constant B, and scales given at run time; pre-packing on (the default)
grade: firm
symptom: wrong-value
key_ops: [MatMulNBits]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/pull/27412
relation: found by probing round the report
tolerance: {rtol: 0.01, atol: 0.002}
