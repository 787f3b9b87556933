families += {'neural': ['convolution', 'normalization', 'pooling', 'unpooling']}
generator_sources += files('window.c')
motif_names += ['convolution', 'normalization']
