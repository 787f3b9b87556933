families += {'recurrent': ['recurrent']}
oracle_sources += files('gates.c')
