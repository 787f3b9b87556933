# What is known of each execution provider but the CPU's. `options` are given to it in every
# session. An error that matches one of `fatal` leaves the process beyond use, so the next case gets
# a fresh one. `variations` and `refusals` are as in knowledge.yaml.

cuda:
  options:
    use_tf32: 0
    # The default times every algorithm, so that two runs may choose differently.
    cudnn_conv_algo_search: HEURISTIC
  fatal:
    - "*CUDA failure*"
    - "*CUDA error*"
    - "*CUDNN*failure*"
    - "*CUBLAS failure*"
    - "*CURAND failure*"
    - "*CUFFT failure*"
  variations:
    - memory_pattern=off

webgpu:
  profile: wgsl
  options:
    # A new device, with its shaders, would cost a hundred times as much as a small case.
    preserveDevice: 1
  fatal:
    - "*device*lost*"
  variations:
    - memory_pattern=off
    - config.ep.webgpuexecutionprovider.preferredLayout=NCHW
