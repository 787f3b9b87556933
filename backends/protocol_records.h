// The records that the messages of the worker protocol are made of; see docs/worker-protocol.md.
#pragma once

#include <stdint.h>

typedef enum {
    TAG_PROTOCOL = 1,
    TAG_NAME,
    TAG_VERSION,
    TAG_FAILURE,
    TAG_PID,
    TAG_END_STATUS,
    TAG_NEWEST_OPSET,
    TAG_TYPES,
    TAG_OPERATOR,
    TAG_PASS,
    TAG_RULE,
    TAG_TRADE,
    TAG_ONE_LEVEL,
    TAG_REWRITES,
    TAG_NARROWED,
    TAG_READS_FILES,
    TAG_SATURATES,
    TAG_SAME_CODE,
    TAG_DOMAIN,
    TAG_MODEL = 20,
    TAG_LEVEL,
    TAG_DISABLE,
    TAG_WANT_FIRED,
    TAG_WANT_OPTIMIZED,
    TAG_RUN,
    TAG_INPUT,
    TAG_WANT_EDGES,
    TAG_TIMED,
    TAG_FOLDER,
    TAG_OPTION,
    TAG_WANT_BLOCKS,
    TAG_BLOCKS,
    TAG_STATUS = 40,
    TAG_MESSAGE,
    TAG_FIRED,
    TAG_RUNTIME_NANOSECONDS,
    TAG_WORKER_NANOSECONDS,
    TAG_LACKS_KERNEL,
    TAG_EDGES,
    TAG_WALL_NANOSECONDS,
    TAG_AS_FIRST,
    TAG_ROUNDS_TO = 54,
    TAG_ROUNDED_OPERATOR,
    TAG_CALIBRATES,
    TAG_TAKES_MAPS = 59,
    TAG_VALUE = 60, // plus the ValueKind
    TAG_PROFILE = 75,
    TAG_ON_DEVICE,
    TAG_ON_CPU,
    TAG_SPENT,
    TAG_COMPILES,
} Tag;

typedef struct {
    uint32_t tag, size;
} RecordHeader;
