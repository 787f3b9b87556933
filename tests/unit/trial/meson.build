executable('test-verdict', 'test_verdict.c', dependencies: [cmocka, trial])
