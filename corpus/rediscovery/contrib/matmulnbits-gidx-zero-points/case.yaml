guards: g_idx (deprecated, still accepted) together with packed zero points
grade: firm
symptom: wrong-value
key_ops: [MatMulNBits]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: with a g_idx that changes nothing, the result is that of zero point 8
report: https://github.com/microsoft/onnxruntime/pull/24828
relation: found by probing round the report
