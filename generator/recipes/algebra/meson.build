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
motif_names += ['products', 'reductions', 'folding']
