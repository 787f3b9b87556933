families += {'algebra': []}
generator_sources += files()
motif_names += []
