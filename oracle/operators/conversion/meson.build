families += {'conversion': ['bit_cast', 'cast', 'quantize', 'quantized_matmul']}
oracle_sources += files('number_text.c', 'quantization.c', 'small_float.c')
