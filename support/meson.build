embed = [python, files('embed.py'), '@OUTPUT@']
family_template = files('families.h.in')

support_needs = [
  dependency('glib-2.0', version: '>=2.66'),
  dependency('jansson'),
  dependency('libelf'),
  dependency('libxxhash'),
  dependency('minizip'),
  dependency('yaml-0.1'),
  dependency('zlib'),
  libm,
  # Only its demangler is linked.
  compiler.find_library('supc++'),
]
support = declare_dependency(
  link_with: static_library(
    'support',
    files(
      'arena.c',
      'backtrace.c',
      'error.c',
      'files.c',
      'json.c',
      'list.c',
      'name_map.c',
      'output_folder.c',
      'process.c',
      'process_group.c',
      'processor.c',
      'scratch.c',
      'text.c',
      'yaml_tree.c',
      'zip_file.c',
    ),
    include_directories: root,
    dependencies: support_needs,
  ),
  include_directories: root,
  dependencies: support_needs,
)
