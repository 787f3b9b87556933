minimizer = declare_dependency(
  link_with: static_library(
    'minimizer',
    files(
      'declarations.c',
      'draft.c',
      'interfaces.c',
      'nodes.c',
      'oddities.c',
      'plainness.c',
      'reducer.c',
      'sequences.c',
      'shapes.c',
      'subgraphs.c',
      'values.c',
    ),
    dependencies: oracle,
  ),
  dependencies: oracle,
)
