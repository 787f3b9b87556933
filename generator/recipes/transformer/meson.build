families += {
  'transformer': [
    'embedding',
    'experts',
    'fused_norms',
    'grouped_query',
    'linear_layers',
    'multi_head',
    'rotation',
    'streams',
  ],
}
generator_sources += files('tokens.c')
motif_names += ['transformer']
