families += {
  'tensor': ['creation', 'filtering', 'gather', 'layout', 'padding', 'scatter', 'slicing'],
}
generator_sources += files('places.c')
motif_names += ['shapes', 'slices', 'transposes']
