families += {
  'vision': [
    'grid',
    'ngrams',
    'normalizer',
    'random',
    'regex',
    'region',
    'resize',
    'strings',
    'suppression',
  ],
}
oracle_sources += files('characters.c', 'sampling.c')
