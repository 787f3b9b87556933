guards: a Transpose without perm comes before Gemm
grade: firm
backend: python:module=onnxsim 0.8.1
symptom: load-error
culprit: fuse_transpose_into_gemm
evidence: it fails on a model that onnxruntime runs
