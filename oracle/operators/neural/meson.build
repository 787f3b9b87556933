families += {'neural': ['normalization']}
oracle_sources += files('moments.c')
