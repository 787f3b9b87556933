// Failure with a message. Library code returns false and fills an Error that the caller owns.
#pragma once

#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct {
    char message[2048];
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);

// Puts "context: " before the message.
PRINTF_LIKE(2) void error_add_context(Error *error, const char *format, ...);

// Macros, so that compilers and analyzers see the false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_add_context(error, __VA_ARGS__), false)
