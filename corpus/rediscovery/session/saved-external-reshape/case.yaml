guards: the optimized model is saved with small initializers external, and loaded again
grade: firm
symptom: load-error
key_ops: [Reshape]
fails_on: [1.20.1, 1.23.0, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
report: https://github.com/microsoft/onnxruntime/issues/21325
relation: the reported bug
options: reload=onnx,config.session.optimized_model_external_initializers_file_name=saved.data,config.session.optimized_model_external_initializers_min_size_in_bytes=10
