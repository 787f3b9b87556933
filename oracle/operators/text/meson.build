families += {'text': ['ngrams', 'normalizer', 'regex', 'strings']}
oracle_sources += files('characters.c')
