foreach name : ['narrow_floats', 'vector_kernels']
  executable(
    'test-' + name.replace('_', '-'),
    'test_' + name + '.c',
    dependencies: [cmocka, cpu_engine],
  )
endforeach

# For the tests in tests/cpu.
executable('serve-case', '../../cpu/serve_case.c', dependencies: [backends, corpus])
