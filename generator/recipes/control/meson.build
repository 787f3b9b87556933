families += {'control': ['containers', 'flow', 'scan']}
generator_sources += files('bodies.c')
