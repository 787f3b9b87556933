triage = declare_dependency(
  link_with: static_library(
    'triage',
    files('database.c', 'finding.c', 'store.c', 'title.c'),
    dependencies: [model, threads, dependency('sqlite3', version: '>=3.24')],
  ),
  dependencies: [model, threads],
)
