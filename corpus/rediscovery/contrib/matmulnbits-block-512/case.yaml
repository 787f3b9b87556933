guards: block_size 512; the output is never written
grade: firm
symptom: wrong-value
key_ops: [MatMulNBits]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0]
passes_on: []
declines_on: [1.31.1]
why: the operator text allows any power of two from 16; 1.31.1 declines the model
report: https://github.com/microsoft/onnxruntime/issues/28551
relation: the reported bug
tolerance: {rtol: 0.01, atol: 0.002}
