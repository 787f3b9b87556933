guards: a subgraph reads the result of two Casts that change nothing
grade: firm
backend: ort 1.32.0
symptom: run-error
evidence: it fails unoptimized, and runs optimized
ordinary: true
