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
motif_names += ['images']
