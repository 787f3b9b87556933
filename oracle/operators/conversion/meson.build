families += {'conversion': ['cast', 'quantize']}
oracle_sources += files('number_text.c', 'quantization.c', 'small_float.c')
