reports = declare_dependency(
  link_with: static_library(
    'reports',
    files('conformance.c', 'markdown.c', 'python_source.c', 'script.c'),
    dependencies: triage,
  ),
  dependencies: triage,
)
