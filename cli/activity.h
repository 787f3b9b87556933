// Tells on standard error what a long command is doing, even while one step takes its time.
#pragma once

#include "cli/command.h"
#include "trial/trial.h"

typedef struct Activity Activity;

// It also ends the command at `--time`, after `grace` more seconds.
MUST_CHECK bool activity_start(Invocation *invocation, double grace, Activity **activity);
void activity_stop(Activity *activity); // before any other output

PRINTF_LIKE(2) void activity_set(Activity *activity, const char *format, ...);

// A load error or a crash is told at once. So is an error in a run, if the inputs are the user's.
const Watcher *activity_watcher(Activity *activity, bool inputs_generated);
