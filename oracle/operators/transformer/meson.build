families += {
  'transformer': [
    'embedding',
    'experts',
    'fused_norms',
    'grouped_query',
    'linear_layers',
    'multi_head',
    'rotation',
    'streams',
  ],
}
oracle_sources += files(
  'attending.c',
  'attending_large.c',
  'caches.c',
  'expert_weights.c',
  'key_masks.c',
  'parts.c',
  'quantized_cache.c',
)
