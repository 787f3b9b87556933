// A worker's processes, and the frames that go to and from them under a deadline and a memory cap.
#pragma once

#include "backends/protocol.h"
#include "backends/spec.h"
#include "support/scratch.h"

typedef struct {
    int leader, server; // the process that was spawned, and the one that serves; 0 if none runs
    int socket, log, lifeline, memory_file;
    Scratch *scratch; // its TMPDIR
    uint64_t memory;
    bool watches_blocks;
    double group_measured; // when the memory of all its processes was last added up
} Connection;

typedef enum {
    TRANSFER_DONE,
    TRANSFER_CLOSED,
    TRANSFER_LATE,
    TRANSFER_BLOATED,
    TRANSFER_UNFRAMED, // what came is no frame; the message holds its start
    TRANSFER_INTERRUPTED
} Transfer;

// `log` and `memory` must be set. The worker, and all that it starts, end when the harness does.
MUST_CHECK bool connection_open(Connection *connection, Arena *arena, const Spec *spec, Error *);
// Gives the status with which the worker ended. If it is `ending`, it gets a moment to do so by
// itself, so that the status is its own.
int connection_close(Connection *connection, bool ending);
// Also removes the temporary files that the server before it has left.
void connection_set_server(Connection *connection, int pid);

Transfer connection_send(Connection *connection, Frame frame, double deadline);
Transfer connection_receive(Connection *connection, Arena *arena, double deadline, Bytes *message);

bool connection_is_bloated(Connection *connection);
// The last that the worker printed, or NULL.
const char *connection_log(const Connection *connection, Arena *arena);
