triage = declare_dependency(
  link_with: static_library(
    'triage',
    files(
      'archive.c',
      'database.c',
      'evidence_json.c',
      'finding.c',
      'history.c',
      'merge.c',
      'store.c',
      'title.c',
    ),
    dependencies: [model, threads, dependency('sqlite3', version: '>=3.24')],
  ),
  dependencies: [model, threads],
)
