harness_sources = files('command.c', 'conform.c', 'fetch.c', 'main.c', 'terminal.c')
