subdir('cpu')
subdir('onnxruntime')

onnxruntime_knowledge = custom_target(
  input: 'onnxruntime/knowledge.yaml',
  output: 'onnxruntime_knowledge.c',
  command: [embed, 'ONNXRUNTIME_KNOWLEDGE', '@INPUT@'],
)

backends = declare_dependency(
  link_with: static_library(
    'backends',
    files(
      'backend.c',
      'onnxruntime/engine.c',
      'onnxruntime/library.c',
      'onnxruntime/values.c',
      'protocol.c',
      'reference/reference.c',
      'spec.c',
      'worker.c',
    ),
    onnxruntime_knowledge,
    onnxruntime_refusals,
    dependencies: [oracle, cpu_engine, dependency('dl')],
  ),
  dependencies: [oracle, cpu_engine],
)
