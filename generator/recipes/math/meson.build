families += {'math': ['basic']}
generator_sources += files()
motif_names += []
