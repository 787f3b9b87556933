families += {'attention': ['attention', 'linear_attention', 'rotary']}
oracle_sources += files('heads.c')
