guards: a grouped QLinearConv is saved with its packed weights
grade: firm
backend: ort 1.32.0
symptom: load-error
options: reload=onnx,config.session.optimized_model_external_initializers_file_name=saved.data,config.session.optimized_model_external_initializers_min_size_in_bytes=128,config.session.save_external_prepacked_constant_initializers=1
evidence: it runs without the option
ordinary: true
