families += {
  'conversion': ['bit_cast', 'cast', 'packed_blocks', 'packing', 'quantize', 'quantized_matmul'],
}
oracle_sources += files('gguf.c', 'number_text.c', 'quantization.c', 'small_float.c')
