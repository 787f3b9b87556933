# A campaign for `harness fuzz --config FILE`. Flags come before these keys, and paths are
# relative to this file.

backends:
  - cpu
  # - name: ort
  #   version: 1.25.1          # after `harness fetch ort 1.25.1`
  # - name: ort
  #   lib: build/libonnxruntime.so
  #   profile: strict

# Report only what this backend gets right, as for a pull request.
# baseline: ort:version=1.31.1

# The budget. The run ends at whichever limit comes first.
time: 10m
# cases: 100000
jobs: 1

store: harness.db
# What is replayed before fuzzing: off, findings, or all, which adds the shipped corpus.
regress: all
# What fails the run when it is new or regressed: bug, or portability for those too.
fail-on: bug

# The accuracy that is demanded: default, strict, wgsl, or a YAML file.
profile: default
# What one backend may take over one model.
timeout: 10s
memory: 2G

# What to generate. Without a seed, each night has other cases.
# seed: 1
nodes: 10
# large: 9
# opset: 13-21
# ops: [Conv, Relu, Add]
# domains: [com.microsoft]
# domain-file: my-domain.yaml
# types: [float32, int8]
# corpus: models/
# motifs: my-motifs.yaml
# coverage: on

# How often to draw an operator: 100 is usual, and 0 is never.
# weights:
#   Conv: 300
#   Einsum: 0

# Findings that do not fail the run. They are still stored and shown. Each entry has a reason, and
# any of id, backend, verdict, symptom, culprit, title and op, which may hold * and ?.
# suppressions:
#   - culprit: QDQPropagationTransformer
#     symptom: wrong-value
#     reason: fixed in the next release
