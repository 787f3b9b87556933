guards: BitShift at opset <= 21 by >= the bit width
grade: arguable
key_ops: [BitShift]
fails_on: []
passes_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
why: BitShift-11 does not say what such a shift gives
report: https://github.com/microsoft/onnxruntime/issues/28262
