commands += ['backends', 'fetch']
harness_sources += files('backends.c', 'fetch.c')
