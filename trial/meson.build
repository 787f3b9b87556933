trial_sources = files(
  'baseline.c',
  'comparison.c',
  'conform.c',
  'difference.c',
  'excerpt.c', 'excuses.c', 'flaws.c',
  'first_difference.c',
  'fixed_draws.c',
  'lacks.c',
  'observation.c',
  'pins.c',
  'rewrites.c',
  'rewritten.c',
  'target.c',
  'timing.c',
  'trial.c',
  'verdict.c',
  'windows.c',
)

trial_needs = [backends, corpus, generator, minimizer, triage]
trial = declare_dependency(
  link_with: static_library('trial', trial_sources, dependencies: trial_needs),
  dependencies: trial_needs,
)
