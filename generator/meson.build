generator_sources = files(
  'aim.c',
  'assembly.c',
  'attention_inputs.c',
  'bends.c',
  'builder.c',
  'case_features.c',
  'choices.c',
  'drawn_by_data.c',
  'extents.c',
  'fitting.c',
  'generator.c',
  'inputs.c',
  'later_runs.c',
  'motif.c',
  'motif_build.c',
  'motif_parse.c',
  'operands.c',
  'outlining.c',
  'pieces.c',
  'step.c',
  'table_inputs.c',
  'values.c',
)

# A family is a file NAME.c that defines the table NAME_RECIPES.
families = {}
motif_names = []
foreach group : operator_groups
  subdir('recipes' / group)
endforeach
family_list = ''
foreach group, names : families
  foreach name : names
    generator_sources += files('recipes' / group / name + '.c')
    family_list += 'FAMILY(@0@) '.format(name.to_upper())
  endforeach
endforeach
configure_file(input: family_template, output: 'families.h', configuration: {'LIST': family_list})

motif_files = []
foreach name : motif_names
  motif_files += files('motifs' / name + '.yaml')
endforeach
motifs = custom_target(
  input: motif_files,
  output: 'motifs.c',
  command: [embed, 'MOTIF_FILES', '@INPUT@'],
)

generator = declare_dependency(
  link_with: static_library('generator', generator_sources, motifs, dependencies: oracle),
  dependencies: oracle,
)
