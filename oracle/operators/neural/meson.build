families += {'neural': ['convolution', 'deformation', 'normalization', 'pooling', 'unpooling']}
oracle_sources += files('filter.c', 'moments.c', 'window.c')
