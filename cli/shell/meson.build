commands += ['completion', 'manual']
harness_sources += files('completion.c', 'manual.c')
