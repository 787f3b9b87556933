families += {
  'control': ['attention', 'containers', 'flow', 'linear_attention', 'recurrent', 'rotary', 'scan'],
}
oracle_sources += files('gates.c', 'heads.c', 'subgraphs.c', 'values.c')
