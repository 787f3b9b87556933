guards: the body names its iteration number directly as a carried output
grade: firm
symptom: wrong-value
key_ops: [Loop]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/pull/4210
relation: found by probing round the report
