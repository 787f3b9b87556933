families += {'control': ['containers', 'flow', 'scan']}
oracle_sources += files('subgraphs.c', 'values.c')
