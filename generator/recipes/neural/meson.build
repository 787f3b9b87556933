families += {'neural': []}
generator_sources += files()
motif_names += []
