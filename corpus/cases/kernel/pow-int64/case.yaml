guards: int64 Pow with a result above 2^53
grade: arguable
symptom: wrong-value
key_ops: [Pow]
fails_on: [1.20.1, 1.23.0, 1.24.2, 1.25.1, 1.26.0, 1.31.1]
passes_on: []
why: the precision of integer Pow is not stated
