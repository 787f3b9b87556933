families += {
  'control': ['attention', 'containers', 'flow', 'linear_attention', 'rotary', 'scan'],
}
oracle_sources += files('heads.c', 'subgraphs.c', 'values.c')
