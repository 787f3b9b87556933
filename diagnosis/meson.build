diagnosis_sources = files(
  'advice.c',
  'blame.c',
  'check_command.c',
  'diagnose.c',
  'evidence.c',
  'examination.c',
  'experiments.c',
  'fault.c',
  'follow_up.c',
  'inferred_shapes.c',
  'investigate.c',
  'rewrite.c',
  'sequence.c',
  'shrink.c',
  'stored_outputs.c',
  'trades.c',
  'traits.c',
)

diagnosis_needs = [trial]
diagnosis = declare_dependency(
  link_with: static_library('diagnosis', diagnosis_sources, dependencies: diagnosis_needs),
  dependencies: diagnosis_needs,
)
