shipped_cases = custom_target(
  input: 'embed_cases.py',
  output: 'shipped_cases.c',
  depfile: 'shipped_cases.d',
  command: [python, '@INPUT@', '@OUTPUT@', '@DEPFILE@', meson.current_source_dir() / 'cases'],
)

corpus = declare_dependency(
  link_with: static_library(
    'corpus',
    files('attachment.c', 'case_folder.c', 'case_writing.c', 'numpy_file.c'),
    shipped_cases,
    dependencies: model,
  ),
  dependencies: model,
)
