triage = declare_dependency(
  link_with: static_library(
    'triage',
    files(
      'archive.c',
      'database.c',
      'evidence_json.c',
      'finding.c',
      'history.c',
      'ledger.c',
      'merge.c',
      'store.c',
      'suppression.c',
      'title.c',
    ),
    dependencies: [model, threads, dependency('sqlite3', version: '>=3.24')],
  ),
  dependencies: [model, threads],
)
