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
    # A new device, with its shaders, would cost far more than a small case.
    preserveDevice: 1
  fatal:
    - "*device*lost*"
  variations:
    - memory_pattern=off
    - config.ep.webgpuexecutionprovider.preferredLayout=NCHW
  # Each `case` is in tests/providers/refusals.
  refusals:
    - pattern: "*Only Conv*d are supported*"
      why: Conv and ConvTranspose list the ranks that they have.
      case: transposed-conv-of-a-volume
    - pattern: "*not implemented for webgpu*"
      why: It names an optional input that the kernel lacks.
      case: attention-with-a-padding-mask
    - pattern: "*(WebGPU): * is not implemented*"
      why: It names an attribute that the kernel lacks.
      case: grouped-query-not-causal
    - pattern: "*only swiglu is supported for WebGPU*"
      why: QMoE names the one activation that it has.
      case: experts-with-relu
    - pattern: "*expert_weight_bits must be 4 or 8, but got 2*"
      why: QMoE lists the widths that it has.
      case: experts-of-two-bits
    - pattern: "*Only bilinear/trilinear and bicubic modes are supported in Resize*"
      why: The kernel has only two or three resized axes.
      case: resize-of-a-vector
    - pattern: "*k is out of range for WebGPU Trilu*"
      why: The shader holds the diagonal in 32 bits, and says so.
      case: triangle-of-a-far-diagonal
