guards: a MaxPool without channels also gives indices
grade: firm
backend: cuda-emu
evidence: it failed on a valid model
