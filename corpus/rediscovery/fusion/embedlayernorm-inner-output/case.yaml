guards: BERT embeddings and attention in opset 12; the sum of the embeddings is also a graph output
grade: firm
symptom: load-error
key_ops: [Gather, Softmax]
culprit: EmbedLayerNormFusion
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/4110
relation: the reported bug
tolerance: {atol: 0.002}
