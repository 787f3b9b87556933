executable('show-allowed', 'tools/show_allowed.c', dependencies: campaign)

executable('faulty-worker', 'tools/faults.c', 'tools/faulty_worker.c', dependencies: backends)

shared_library(
  'mock-cuda-provider',
  'tools/mock_cuda_provider.c',
  include_directories: '..',
  dependencies: dependency('dl'),
)

example_worker = executable('example-worker', '../examples/worker.c')

executable(
  'fuzz-parsers',
  'fuzzers/parsers.c',
  c_args: edge_counters,
  link_args: '-fsanitize=fuzzer',
  dependencies: campaign,
)

subdir('unit')
subdir('cuda')
