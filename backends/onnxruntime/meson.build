refusal_files = files('refusals/general.yaml')
foreach group : operator_groups
  refusal_files += files('refusals' / group + '.yaml')
endforeach

onnxruntime_refusals = custom_target(
  input: refusal_files,
  output: 'refusals.c',
  command: [embed, 'ONNXRUNTIME_REFUSALS', '@INPUT@'],
)
