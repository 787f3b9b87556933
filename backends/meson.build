# An engine NAME defines NAME_ENGINE.
adapted = ['opencv', 'tract', 'mnn', 'tinygrad', 'tvm', 'iree']
engines = ['reference', 'cpu', 'onnxruntime', 'openvino', 'python'] + adapted
# For libFuzzer; see edges.h. The vector kernels, where the time goes, are left out.
edge_counters = compiler.get_id() == 'clang' ? ['-fsanitize-coverage=inline-8bit-counters'] : []
subdir('cpu')
engine_libraries = [cpu_engine]
subdir('cuda')

engine_list = ''
foreach name : engines
  engine_list += 'FAMILY(@0@) '.format(name.to_upper())
endforeach
configure_file(input: family_template, output: 'engines.h', configuration: {'LIST': engine_list})

backend_sources = files(
  'backend.c',
  'block_starts.c',
  'blocks.c',
  'connection.c',
  'demands.c',
  'edges.c',
  'engine.c',
  'knowledge.c',
  'lavapipe.c',
  'onnxruntime/cuda_libraries.c',
  'onnxruntime/engine.c',
  'onnxruntime/probes.c',
  'onnxruntime/provider.c',
  'onnxruntime/session.c',
  'onnxruntime/values.c',
  'onnxruntime/vulkan.c',
  'openvino/engine.c',
  'protocol_read.c',
  'protocol_write.c',
  'python/adapters.c',
  'python/engine.c',
  'reference/reference.c',
  'refusals.c',
  'spec.c',
  'wheels.c',
  'worker.c',
)
embedded = {
  'onnxruntime_knowledge': [
    'onnxruntime/knowledge.yaml',
    'onnxruntime/refusals/ml.yaml',
    'onnxruntime/refusals/quantized.yaml',
    'onnxruntime/refusals/transformer.yaml',
  ],
  'onnxruntime_providers': ['onnxruntime/providers.yaml'],
  'openvino_knowledge': ['openvino/knowledge.yaml'],
  # In the order in which they import each other.
  'python_bridge': [
    'python/harness_wire.py',
    'python/harness_targets.py',
    'python/harness_rewrites.py',
    'python/harness_onnxruntime.py',
    'python/harness_tools.py',
    'python/harness_callables.py',
    'python/harness_bridge.py',
  ],
}
foreach name : adapted
  folder = 'python/runtimes' / name
  embedded += {name + '_files': [folder / name + '_adapter.py', folder / 'knowledge.yaml']}
endforeach
foreach name, inputs : embedded
  backend_sources += custom_target(
    input: inputs,
    output: name + '.c',
    command: [embed, name.to_upper(), '@INPUT@'],
  )
endforeach

backends = declare_dependency(
  link_with: static_library(
    'backends',
    backend_sources,
    dependencies: [oracle, engine_libraries, dependency('dl'), dependency('capstone', include_type: 'system')],
  ),
  dependencies: [oracle, engine_libraries],
  link_args: ['-Wl,--export-dynamic-symbol=__san*cov*'],
)
