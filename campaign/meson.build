campaign = declare_dependency(
  link_with: static_library(
    'campaign',
    files('conform.c', 'target.c', 'trial.c'),
    dependencies: [backends, corpus],
  ),
  dependencies: [backends, corpus],
)
