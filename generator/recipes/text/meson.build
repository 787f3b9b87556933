families += {'text': ['ngrams', 'normalizer', 'regex', 'strings']}
