families += {'vision': []}
generator_sources += files()
motif_names += []
