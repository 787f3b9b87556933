families += {'neural': []}
oracle_sources += files()
