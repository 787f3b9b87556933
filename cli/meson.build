# A command NAME defines NAME_COMMAND. The help lists them in this order.
commands = ['fuzz', 'replay', 'minimize', 'export', 'conform', 'generate', 'bench']
harness_sources = files(
  'aiming.c',
  'bench.c',
  'case_operand.c',
  'command.c',
  'conform.c',
  'explain.c',
  'export.c',
  'fuzz.c',
  'generate.c',
  'main.c',
  'minimize.c',
  'replay.c',
  'terminal.c',
)
subdir('nightly')
subdir('runtimes')
subdir('shell')

command_list = ''
foreach name : commands
  command_list += 'FAMILY(@0@) '.format(name.to_upper())
endforeach
configure_file(input: family_template, output: 'commands.h', configuration: {'LIST': command_list})
