commands += ['findings']
harness_sources += files('findings.c')
