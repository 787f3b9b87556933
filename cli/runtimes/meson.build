commands += ['fetch']
harness_sources += files('fetch.c')
