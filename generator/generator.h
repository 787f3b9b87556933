// Choices in, a valid case out.
#pragma once

#include "generator/aim.h"
#include "generator/choices.h"
#include "generator/generated.h"

// False if the aim leaves no node that can be made.
MUST_CHECK bool generate(Arena *arena, const Aim *aim, Choices *choices, Generated *generated);

bool generator_has_operator(const char *op);
