executable('bare-loop', 'bare_loop.c', dependencies: campaign, build_by_default: get_option('tests'))
