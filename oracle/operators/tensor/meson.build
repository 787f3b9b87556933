families += {
  'tensor': ['creation', 'filtering', 'gather', 'layout', 'padding', 'scatter', 'slicing'],
}
oracle_sources += files('moving.c', 'routes.c')
