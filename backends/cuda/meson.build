cuda_sources = files(
  'array.c',
  'dispatch.c',
  'emulator/allocation.c',
  'emulator/conversions.c',
  'emulator/runtime.c',
  'emulator/shared_memory.c',
  'emulator/tensor_cores.c',
  'emulator/threads.c',
  'emulator/grid.c',
  'engine.c',
  'graph.c',
  'memory.c',
  'operators/conversion.c',
  'operators/convolution.c',
  'operators/elementwise.c',
  'operators/gather.c',
  'operators/layout.c',
  'operators/matmul.c',
  'operators/normalization.c',
  'operators/operators.c',
  'operators/padding.c',
  'operators/reduction.c',
  'operators/window.c',
  'product.c',
)
cuda_needs = [cpu_engine]

nvcc = find_program('nvcc', required: get_option('cuda'))
if nvcc.found()
  # Chips in between run the code of an earlier one, and later chips compile the last one's PTX.
  architectures = []
  foreach number : get_option('gpu_architectures')
    architectures += '-gencode=arch=compute_@0@,code=sm_@0@'.format(number)
  endforeach
  newest = get_option('gpu_architectures')[-1]
  architectures += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)

  cuda_sources += custom_target(
    input: 'device/launch.cu',
    output: 'launch.o',
    depfile: 'launch.d',
    command: [
      nvcc,
      architectures,
      ['--threads=0', '-O2', '-lineinfo', '-Werror=all-warnings'],
      get_option('werror') ? '-Xptxas=--warn-on-spills' : [],
      ['-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@'],
      # The program is C, and links no C++ library.
      '-Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics',
      ['-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  toolkit = import('fs').parent(nvcc.full_path()) / '..'
  cuda_needs += declare_dependency(
    compile_args: '-DWITH_CUDA',
    dependencies: compiler.find_library('cudart_static', dirs: toolkit / 'lib64', static: true),
  )
endif

engines += ['cuda', 'cuda_emu']
engine_libraries += declare_dependency(
  link_with: static_library('cuda', cuda_sources, c_args: edge_counters, dependencies: cuda_needs),
)
