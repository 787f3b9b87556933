# An engine NAME defines NAME_ENGINE.
engines = ['reference', 'cpu', 'onnxruntime']
subdir('cpu')
engine_libraries = [cpu_engine]
subdir('cuda')
subdir('onnxruntime')

engine_list = ''
foreach name : engines
  engine_list += 'FAMILY(@0@) '.format(name.to_upper())
endforeach
configure_file(input: family_template, output: 'engines.h', configuration: {'LIST': engine_list})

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
    dependencies: [oracle, engine_libraries, dependency('dl')],
  ),
  dependencies: [oracle, engine_libraries],
)
