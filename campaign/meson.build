campaign_sources = files(
  'check_command.c',
  'conform.c',
  'diagnosis.c',
  'evidence.c',
  'fault.c',
  'feedback.c',
  'fuzz.c',
  'investigate.c',
  'job.c',
  'kernel_probe.c',
  'ledger.c',
  'rewrites.c',
  'settings.c',
  'shrink.c',
  'target.c',
  'trial.c',
  'windows.c',
)
subdir('nightly')

campaign_needs = [backends, corpus, generator, minimizer, reports]
campaign = declare_dependency(
  link_with: static_library('campaign', campaign_sources, dependencies: campaign_needs),
  dependencies: campaign_needs,
)
