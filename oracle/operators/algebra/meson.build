families += {
  'algebra': [
    'determinant',
    'einsum',
    'fourier',
    'loss',
    'matmul',
    'ranking',
    'reduction',
    'softmax',
    'spectral_weights',
  ],
}
oracle_sources += files('deferred_scale.c', 'dot.c', 'lanes.c', 'product.c')
