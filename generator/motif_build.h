// Adds a motif to a graph. Most are bent in a place or two, since fusions are wrong on the near
// miss.
#pragma once

#include "generator/builder.h"

void motif_build(Builder *builder, const Motif *motif);
