guards: a chain of BRANCH_EQ with equal leaves, of which only a later node sends NaN to the true branch
grade: firm
symptom: wrong-value
key_ops: [TreeEnsembleRegressor]
fails_on: [1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: [1.20.1]
why: onnx.reference gives the stored result
report: https://github.com/microsoft/onnxruntime/issues/24636
relation: found by probing round the report
