oracle_sources = files(
  'allowed.c',
  'arithmetic.c',
  'bulk/blocks.c',
  'bulk/bulk.c',
  'bulk/lanes.c',
  'bulk/moving.c',
  'bulk/numbers.c',
  'bulk/packed_products.c',
  'bulk/panels.c',
  'bulk/pointwise.c',
  'bulk/products.c',
  'bulk/quantize.c',
  'bulk/rotary.c',
  'bulk/sink.c',
  'bulk/windows.c',
  'call.c',
  'cell.c',
  'composition.c',
  'domains/declaration.c',
  'domains/decomposition.c',
  'domains/domain_file.c',
  'domains/shapes.c',
  'elementwise.c',
  'evaluation.c',
  'folded_scale.c',
  'functions.c',
  'holdings.c',
  'indexing.c',
  'interpreter.c',
  'judge.c',
  'manner.c',
  'narrow_noise.c',
  'noise.c',
  'plain.c',
  'profile.c',
  'rounder.c',
  'rounding.c',
  'rule.c',
  'scalar_inputs.c',
  'spread.c',
  'sum.c',
  'twin_ranges.c',
)

# A family is a file NAME.c that defines the table NAME_OPERATORS.
families = {}
foreach group : operator_groups
  subdir('operators' / group)
endforeach
family_list = ''
foreach group, names : families
  foreach name : names
    oracle_sources += files('operators' / group / name + '.c')
    family_list += 'FAMILY(@0@) '.format(name.to_upper())
  endforeach
endforeach
configure_file(input: family_template, output: 'families.h', configuration: {'LIST': family_list})

profiles = custom_target(
  input: ['profiles/default.yaml', 'profiles/strict.yaml', 'profiles/wgsl.yaml'],
  output: 'profiles.c',
  command: [embed, 'PROFILE_FILES', '@INPUT@'],
)

domain_files = custom_target(
  input: 'domains/com.microsoft.yaml',
  output: 'domain_files.c',
  command: [embed, 'DOMAIN_FILES', '@INPUT@'],
)

oracle = declare_dependency(
  link_with: static_library(
    'oracle',
    oracle_sources,
    profiles,
    domain_files,
    c_args: '-fno-math-errno',
    dependencies: [model, threads, dependency('openblas')],
  ),
  dependencies: [model, threads],
)
