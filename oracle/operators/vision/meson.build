families += {'vision': ['grid', 'region', 'resize', 'suppression']}
oracle_sources += files('sampling.c')
