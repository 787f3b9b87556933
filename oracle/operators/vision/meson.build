families += {'vision': []}
oracle_sources += files()
