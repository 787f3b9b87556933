campaign_sources = files(
  'fuzz.c',
  'hangs.c',
  'job.c',
  'refresh.c',
  'regress.c',
  'settings.c',
  'settings_aim.c',
  'settings_file.c',
  'statistics.c',
  'unfinished.c',
)

campaign_needs = [guidance, reports]
campaign = declare_dependency(
  link_with: static_library('campaign', campaign_sources, dependencies: campaign_needs),
  dependencies: campaign_needs,
)
