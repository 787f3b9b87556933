guards: a padded MaxPool reads a constant
grade: firm
backend: opencv 5.1.0
symptom: load-error
evidence: onnxruntime and onnx.reference give the stored result
