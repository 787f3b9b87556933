executable('show-allowed', 'tools/show_allowed.c', dependencies: campaign)

subdir('unit')
