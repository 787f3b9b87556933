campaign_needs = [backends, corpus, generator, minimizer, reports]
campaign = declare_dependency(
  link_with: static_library(
    'campaign',
    files(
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
      'settings.c',
      'shrink.c',
      'target.c',
      'trial.c',
    ),
    dependencies: campaign_needs,
  ),
  dependencies: campaign_needs,
)
