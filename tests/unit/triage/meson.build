executable('test-identity', 'test_identity.c', dependencies: [cmocka, triage])
