guards: a NaN key in version 2 of the operator
grade: firm
symptom: wrong-value
key_ops: [LabelEncoder]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: the text asks for bit-wise comparison; onnx.reference is wrong too
report: https://github.com/onnx/onnx/issues/5320
relation: the reported bug
