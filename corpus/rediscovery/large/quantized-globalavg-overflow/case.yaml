guards: 'a quantized GlobalAveragePool whose sum passes 2^31: 11.6 million elements here'
grade: firm
symptom: wrong-value
key_ops: [DequantizeLinear, GlobalAveragePool, QuantizeLinear]
culprit: QDQSelectorActionTransformer
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/20540
relation: found by probing round the report
tolerance: {rtol: 0, atol: 1}
