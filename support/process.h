// Other programs, and the user's wish to stop this one.
#pragma once

#include "support/list.h"

// Runs a program from the PATH to its end, or to an interrupt. If it fails,
// the error holds the last line it printed.
MUST_CHECK bool process_run(Arena *arena, const char *const *arguments, const char *folder,
                            const char **output, Error *error);

// Gives all that a program prints, and its status as waitpid does. After so long it is killed.
// Its temporary files are removed.
MUST_CHECK bool process_capture(Arena *arena, const char *const *arguments, double seconds,
                                int *status, const char **output, Error *error);

// Runs a program with its output discarded. A signal gives 128 plus its number, as in a shell.
MUST_CHECK bool process_status(const char *const *arguments, int *status, Error *error);

// "killed by SIGSEGV" or "exited with status 3", from a status that waitpid gave.
const char *process_describe_end(Arena *arena, int status);

// The folder that holds this program.
const char *program_folder(Arena *arena);

// After this, the first SIGINT or SIGTERM only sets a flag, and the second ends the program.
void interrupt_catch(void);
// Sets the same flag after so long.
void interrupt_after(double seconds);
bool interrupted(void);
bool interrupted_by_signal(void);

// What a command that is out of time may still take to finish the work in hand, in seconds.
#define INTERRUPT_GRACE 0.7
