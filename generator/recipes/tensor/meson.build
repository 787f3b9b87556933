families += {'tensor': ['layout']}
generator_sources += files()
motif_names += []
