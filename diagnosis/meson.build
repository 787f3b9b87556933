diagnosis_sources = files(
  'advice.c', 'blame.c', 'sequence.c', 'trades.c',
  'check_command.c',
  'diagnosis.c',
  'evidence.c',
  'fault.c',
  'investigate.c',
  'shrink.c',
  'stored_outputs.c',
  'traits.c',
)

diagnosis_needs = [trial]
diagnosis = declare_dependency(
  link_with: static_library('diagnosis', diagnosis_sources, dependencies: diagnosis_needs),
  dependencies: diagnosis_needs,
)
