cmocka = dependency('cmocka')

# Each program is run by tests/e2e/test_unit_programs.py, which finds it by its name.
subdir('numerics')
subdir('backends')
subdir('cpu')
subdir('support')
subdir('triage')
subdir('trial')
