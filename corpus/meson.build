corpus = declare_dependency(
  link_with: static_library('corpus', files('case_folder.c', 'numpy_file.c'), dependencies: model),
  dependencies: model,
)
