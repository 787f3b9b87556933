// A folder for the temporary files of another process, which may crash or be killed before it has
// removed them. If this process is killed too, the next one that makes such a folder removes it.
#pragma once

typedef struct Scratch Scratch;

// NULL if no folder can be made. The functions below accept that, and do nothing.
Scratch *scratch_create(void);
void scratch_destroy(Scratch *scratch);

// This process's environment, with the folder as TMPDIR.
char **scratch_environment(const Scratch *scratch);

// The first call notes what the folder holds, and each later one removes all else.
void scratch_tidy(Scratch *scratch);
