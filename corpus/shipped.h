// The regression cases of corpus/cases, compiled into the program.
#pragma once

#include "support/files.h"

// Each is named by its folder, as "kernel/erf-nan", and is a model with its inputs; see case_parse.
extern const EmbeddedFile SHIPPED_CASES[];
