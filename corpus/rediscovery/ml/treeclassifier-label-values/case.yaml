guards: two classes with a score each, and labels other than 0 and 1
grade: firm
symptom: wrong-value
key_ops: [TreeEnsembleClassifier]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: onnx.reference gives the stored result
report: https://github.com/microsoft/onnxruntime/issues/1007
relation: found by probing round the report
