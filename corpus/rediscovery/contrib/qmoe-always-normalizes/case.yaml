guards: normalize_routing_weights=0 and k below the number of experts
grade: firm
symptom: wrong-value
key_ops: [QMoE]
fails_on: [1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
declines_on: [1.20.1]
why: the attribute is ignored; MoE on the same release honours it
report: https://github.com/microsoft/onnxruntime/pull/27360
relation: found by probing round the report
tolerance: {rtol: 0.05, atol: 0.1}
