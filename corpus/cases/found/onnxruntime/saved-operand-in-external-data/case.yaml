guards: the k of TopK is saved as external data
grade: firm
backend: ort 1.32.0
symptom: load-error
options: reload=onnx,config.session.optimized_model_external_initializers_file_name=saved.data,config.session.optimized_model_external_initializers_min_size_in_bytes=1
evidence: it runs without the option
