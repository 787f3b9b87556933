executable('test-cuda-instructions', 'test_instructions.c', dependencies: [cmocka, backends])

# The mock defines all that the engine takes from the CUDA runtime, so none of that is linked.
# Translated kernels call the emulator's instructions.
executable(
  'ptx-worker',
  'ptx/mock_runtime.c',
  'ptx/worker.c',
  dependencies: backends,
  export_dynamic: true,
)
