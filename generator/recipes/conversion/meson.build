families += {'conversion': []}
generator_sources += files()
motif_names += ['quantization']
