executable('show-allowed', 'tools/show_allowed.c', dependencies: [campaign, dependency('jansson')])

subdir('unit')
