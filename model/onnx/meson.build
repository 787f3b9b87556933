# The generated files include each other as onnx/NAME, hence this folder.
onnx_protos = custom_target(
  output: ['onnx-ml.pb-c.c', 'onnx-ml.pb-c.h', 'onnx-data.pb-c.c', 'onnx-data.pb-c.h'],
  command: [
    find_program('protoc-c'),
    '--proto_path=' + site_packages,
    '--c_out=' + meson.current_build_dir() / '..',
    'onnx/onnx-ml.proto',
    'onnx/onnx-data.proto',
  ],
)
