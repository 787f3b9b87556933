families += {'math': ['activation', 'basic', 'bitwise', 'clip', 'logic', 'power', 'remainder']}
oracle_sources += files()
