families += {'math': ['basic']}
oracle_sources += files()
