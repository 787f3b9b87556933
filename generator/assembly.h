// From a builder's nodes to a case: its declarations, its inputs and its session.
#pragma once

#include "generator/builder.h"
#include "generator/generated.h"

void assemble(Builder *builder, Generated *generated);
