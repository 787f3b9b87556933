executable('show-allowed', 'tools/show_allowed.c', dependencies: campaign)

executable('faulty-worker', 'tools/faults.c', 'tools/faulty_worker.c', dependencies: backends)

subdir('unit')
