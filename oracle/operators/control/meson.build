families += {'control': []}
oracle_sources += files()
