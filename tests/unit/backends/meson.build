executable(
  'test-restart',
  'test_restart.c',
  c_args: '-DWORKER="@0@"'.format(example_worker.full_path()),
  dependencies: [cmocka, trial],
)
