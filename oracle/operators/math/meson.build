families += {'math': ['activation', 'basic', 'bitwise', 'clip', 'division', 'logic', 'power']}
oracle_sources += files()
