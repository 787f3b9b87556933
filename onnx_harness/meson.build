python.install_sources(
  '__init__.py',
  '_assertions.py',
  '_backends.py',
  '_cases.py',
  '_commands.py',
  '_program.py',
  '_results.py',
  'py.typed',
  subdir: 'onnx_harness',
)
