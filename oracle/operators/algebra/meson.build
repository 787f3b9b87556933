families += {'algebra': []}
oracle_sources += files()
