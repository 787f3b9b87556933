// The messages between the harness and a worker, as docs/worker-protocol.md describes them.
#pragma once

#include "backends/engine.h"

enum { PROTOCOL_VERSION = 1, FRAME_HEADER_SIZE = 8 };

// What a worker says when it is ready, or when it cannot be.
typedef struct {
    Capabilities capabilities;
    const char *failure;
    int pid;        // of the process that serves
    int end_status; // if not zero: the last one died with this status, and this one replaces it
} Greeting;

// A whole frame in parts, so that large payloads are not copied.
typedef LIST(Bytes) Frame;

// Both leave out its header.
size_t frame_size(Frame frame);
Bytes frame_message(Arena *arena, Frame frame);

Frame greeting_encode(Arena *arena, const Greeting *greeting);
Frame request_encode(Arena *arena, const Request *request);
Frame reply_encode(Arena *arena, const Reply *reply);

// These take a frame without its header. Only a request borrows from it.
bool message_is_greeting(Bytes message);
MUST_CHECK bool greeting_decode(Arena *arena, Bytes message, Greeting *greeting, Error *error);
MUST_CHECK bool request_decode(Arena *arena, Bytes message, Request *request, Error *error);
MUST_CHECK bool reply_decode(Arena *arena, Bytes message, Reply *reply, Error *error);
