executable('bare-loop', 'bare_loop.c', dependencies: campaign, build_by_default: get_option('tests'))
executable('suite-blocks', 'suite_blocks.c', dependencies: campaign, build_by_default: get_option('tests'))
