families += {'conversion': []}
oracle_sources += files()
