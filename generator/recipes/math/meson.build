families += {'math': ['activation', 'basic', 'bitwise', 'clip', 'division', 'logic', 'power']}
generator_sources += files('elementwise.c')
motif_names += ['activation', 'simplification']
