families += {'tensor': ['creation', 'layout']}
oracle_sources += files()
