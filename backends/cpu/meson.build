# A family NAME.c has a table CPU_NAME_OPERATORS.
cpu_families = [
  'algebra/determinant',
  'algebra/einsum',
  'algebra/fourier',
  'algebra/grouped',
  'algebra/logarithmic',
  'algebra/matmul',
  'algebra/ranking',
  'algebra/reduction',
  'algebra/softmax',
  'attention/attention',
  'attention/positions',
  'control/flow',
  'control/sequence',
  'conversion/blocks',
  'conversion/cast',
  'conversion/packing',
  'conversion/quantize',
  'math/activation',
  'math/basic',
  'math/chain',
  'math/logic',
  'math/power',
  'ml/encoders',
  'ml/features',
  'ml/linear',
  'ml/maps',
  'ml/svm',
  'ml/trees',
  'neural/convolution',
  'neural/deconvolution',
  'neural/normalization',
  'neural/pooling',
  'random/random',
  'recurrent/cells',
  'recurrent/stateful',
  'tensor/creation',
  'tensor/filtering',
  'tensor/gather',
  'tensor/layout',
  'tensor/padding',
  'tensor/slicing',
  'tensor/unique',
  'text/strings',
  'transformer/blockwise',
  'transformer/fused_attention',
  'transformer/fused_layers',
  'transformer/spelled_attention',
  'vision/grid',
  'vision/resize',
  'vision/suppression',
]
cpu_sources = files(
  'cpu.c',
  'job.c',
  'loading.c',
  'numbers.c',
  'operators/algebra/bytes.c',
  'operators/algebra/panels.c',
  'operators/algebra/product.c',
  'operators/math/elementwise.c',
  'operators/ml/coupling.c',
  'operators/ml/dictionary.c',
  'operators/ml/forest.c',
  'operators/ml/lists.c',
  'operators/ml/scores.c',
  'operators/neural/window.c',
  'operators/operators.c',
  'operators/transformer/attending.c',
  'optimizer/attention.c',
  'optimizer/chains.c',
  'optimizer/channels.c',
  'optimizer/cleaning.c',
  'optimizer/fusions.c',
  'optimizer/optimizer.c',
  'optimizer/quantized.c',
  'optimizer/rewriter.c',
  'optimizer/transposes.c',
  'optimizer/widening.c',
  'permutation.c',
  'pool.c',
  'program.c',
  'threads.c',
  'vector/choice.c',
  'walk.c',
)

cpu_family_list = ''
foreach family : cpu_families
  cpu_sources += files('operators' / family + '.c')
  cpu_family_list += 'FAMILY(@0@) '.format(family.split('/')[1].to_upper())
endforeach
configure_file(
  input: family_template,
  output: 'cpu_families.h',
  configuration: {'LIST': cpu_family_list},
)

cpu_instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  cpu_instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl', '-mavx512vnni', '-mfma'],
  }
endif

cpu_vector_libraries = []
foreach isa, flags : cpu_instruction_sets
  cpu_vector_libraries += static_library(
    'cpu-' + isa,
    'vector/each_isa.c',
    c_args: [
      flags,
      '-ffp-contract=fast',
      '-DKERNELS_ISA="@0@"'.format(isa),
      '-DKERNELS_SYMBOL=CPU_@0@_KERNELS'.format(isa.to_upper()),
    ],
    dependencies: support,
  )
endforeach

cpu_engine = declare_dependency(
  link_with: static_library(
    'cpu',
    cpu_sources,
    c_args: edge_counters,
    link_whole: cpu_vector_libraries,
    dependencies: [model, threads],
  ),
  dependencies: [model, threads],
)
