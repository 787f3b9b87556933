// Adds a motif to a graph. Most are bent in a place or two, since fusions are wrong on the near
// miss.
#pragma once

#include "generator/step.h"

// Gives the value of its last step, which may be NULL.
Slot *motif_build(Builder *builder, const Motif *motif);

// For a recipe that is given as terms: the names and symbols that they share. Nothing is bent.
typedef struct Scene Scene;
Scene *scene_create(Builder *builder);
void scene_name(Scene *scene, const char *name, const Slot *slot);
void scene_draw_operand(Scene *scene, Step *step, size_t index, const Term *term);
void scene_draw_attribute(Scene *scene, Step *step, const Term *term); // of the term's label
