site = custom_target(
  input: files(
    'site/charts.js',
    'site/elements.js',
    'site/finding.js',
    'site/graph.js',
    'site/index.html',
    'site/lists.js',
    'site/main.js',
    'site/maps.js',
    'site/scoreboard.js',
    'site/style.css',
  ),
  output: 'site.c',
  command: [embed, 'SITE_FILES', '@INPUT@'],
)

reports = declare_dependency(
  link_with: static_library(
    'reports',
    files(
      'conformance.c',
      'dashboard.c',
      'finding_json.c',
      'markdown.c',
      'markup.c',
      'python_source.c',
      'reproduction.c',
      'script.c',
      'script_providers.c',
      'script_runtimes.c',
      'script_tools.c',
      'summary.c',
    ),
    site,
    dependencies: [triage, backends],
  ),
  dependencies: [triage, backends],
)
