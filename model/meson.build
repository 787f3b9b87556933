subdir('onnx')

schemas = custom_target(
  input: 'write_schemas.py',
  output: 'schemas.c',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

codebooks = custom_target(
  input: 'write_codebooks.py',
  output: 'codebooks.c',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

model = declare_dependency(
  link_with: static_library(
    'model',
    files(
      'attribute_lists.c',
      'case.c',
      'describe.c',
      'editing.c',
      'element_type.c',
      'external_data.c',
      'feeds.c',
      'graph.c',
      'map.c',
      'map_proto.c',
      'model_read.c',
      'model_write.c',
      'node_attributes.c',
      'novelty.c',
      'onnx_text.c',
      'operator_kinds.c',
      'proto.c',
      'schedule.c',
      'schema.c',
      'structure.c',
      'symptom.c',
      'tensor.c',
      'tensor_proto.c',
    ),
    codebooks,
    onnx_protos,
    schemas,
    dependencies: [support, dependency('libprotobuf-c')],
  ),
  dependencies: support,
)
