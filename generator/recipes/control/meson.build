families += {'control': []}
generator_sources += files()
motif_names += []
