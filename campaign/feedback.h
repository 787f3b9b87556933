// Steers a job's aim: toward what is rarely reached, and away from findings that are known.
#pragma once

#include "campaign/trial.h"
#include "generator/generator.h"

// To ask which passes fired slows a runtime, so only one case in so many does.
enum { FIRED_SAMPLING = 16 };

typedef struct Feedback Feedback;

// The aim's weights are the base from which it is steered.
Feedback *feedback_create(Arena *arena, Aim *aim);

// `fired` are the passes that changed the case, if they were asked for.
void feedback_note_case(Feedback *feedback, const Generated *generated, const Names *fired);

// The case was refused or met a known finding. `ops` are the operators at fault, if that is known.
void feedback_note_waste(Feedback *feedback, const Generated *generated, Names ops);
