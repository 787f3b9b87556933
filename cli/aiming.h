// The flags that `fuzz` and `generate` share.
#pragma once

#include "campaign/settings.h"
#include "cli/command.h"

#define AIM_FLAGS                                                                              \
    {"seed", "N", "the same seed gives the same cases (default: from the clock)"},             \
        {"nodes", "K", "about how many nodes a case has (default: 10)"},                       \
        {"ops", "A,B", "use only these operators"},                                            \
        {"domains", "A,B",                                                                     \
         "other domains to use, or ai.onnx for none (default: those that the backend has)"},   \
        {"types", "A,B", "use only these element types"},                                      \
        {"opset", "N[-M]", "use only this opset, or these"},                                   \
        {"open", "PERCENT",                                                                    \
         "cases that may have results the specification leaves open (default: 4)"},            \
        {"large", "PERCENT", "cases that have few nodes and one large extent (default: 9)"},   \
        {"motifs", "FILE", "add motifs of your own; may be repeated"},                         \
        {"motif", "A,B", "put one of these motifs in nearly every case"},                      \
        {"corpus", "DIR", "also mutate pieces of the models in this folder; may be repeated"}, \
        {"shard", "I/N", "take the I-th of N disjoint parts of the seed's cases"}, {           \
        "config", "FILE", "a YAML campaign file, which flags override"                         \
    }

MUST_CHECK bool invocation_settings(Invocation *invocation, Settings *settings);
