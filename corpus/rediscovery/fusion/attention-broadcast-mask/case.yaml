guards: a BERT attention block in opset 12 with one mask row for a batch of two
grade: firm
symptom: run-error
key_ops: [MatMul, Softmax]
culprit: AttentionFusion
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/pull/4889
relation: found by probing round the report
tolerance: {atol: 0.002}
