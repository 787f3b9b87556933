families += {'math': ['basic', 'bitwise', 'clip', 'logic', 'power']}
oracle_sources += files()
