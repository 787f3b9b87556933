# The width of AVX-512 in plain vector code, which runs on any machine.
sixteen_lanes = static_library(
  'sixteen-lanes',
  '../../../backends/cpu/vector/each_isa.c',
  c_args: [
    '-DSIXTEEN_LANES',
    '-DKERNELS_ISA="sixteen lanes"',
    '-DKERNELS_SYMBOL=SIXTEEN_LANE_KERNELS',
    '-Wno-psabi',
  ],
  dependencies: support,
)

foreach name : ['narrow_floats', 'product_kernels', 'vector_kernels']
  executable(
    'test-' + name.replace('_', '-'),
    'test_' + name + '.c',
    '../../../backends/edges.c',
    link_with: sixteen_lanes,
    dependencies: [cmocka, cpu_engine],
  )
endforeach

# For the tests in tests/cpu.
executable('serve-case', '../../cpu/serve_case.c', dependencies: [backends, corpus])
