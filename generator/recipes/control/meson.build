families += {'control': ['attention', 'containers', 'flow', 'recurrent', 'scan']}
generator_sources += files('bodies.c')
motif_names += ['attention']
