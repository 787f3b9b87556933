// The table of how far apart two results are, output by output.
#pragma once

#include "support/json.h"
#include "trial/difference.h"

#include <stdio.h>

void print_differences(Arena *arena, FILE *stream, Differences differences);
json_t *differences_json(Differences differences);
