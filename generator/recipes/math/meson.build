families += {'math': ['activation', 'basic', 'bitwise', 'clip', 'logic', 'power', 'remainder']}
generator_sources += files('elementwise.c')
motif_names += ['activation', 'simplification']
