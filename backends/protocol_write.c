// Encodes the messages of the worker protocol.
#include "backends/protocol.h"
#include "backends/protocol_records.h"
#include "model/onnx_file.h"

#include <string.h>

enum { LEAST_BORROWED = 1 << 16 };

typedef struct {
    Frame parts;
    Buffer rest; // what follows the parts
} Writer;

static Writer frame_begin(Arena *arena) {
    Writer frame = {.rest.arena = arena};
    buffer_append(&frame.rest, &(uint64_t){0}, FRAME_HEADER_SIZE);
    return frame;
}

static void append(Writer *frame, Bytes bytes) {
    Arena *arena = frame->rest.arena;
    if (bytes.size < LEAST_BORROWED) {
        buffer_append(&frame->rest, bytes.data, bytes.size);
        return;
    }
    LIST_PUSH(arena, frame->parts, buffer_bytes(&frame->rest));
    LIST_PUSH(arena, frame->parts, bytes);
    frame->rest = (Buffer){.arena = arena};
}

size_t frame_size(Frame frame) {
    size_t size = 0;
    FOR_EACH (part, frame)
        size += part->size;
    return size - FRAME_HEADER_SIZE;
}

Bytes frame_message(Arena *arena, Frame frame) {
    uint8_t *data = arena_allocate(arena, frame_size(frame) + FRAME_HEADER_SIZE, 1), *end = data;
    FOR_EACH (part, frame)
        end = part->size ? mempcpy(end, part->data, part->size) : end;
    return (Bytes){data + FRAME_HEADER_SIZE, frame_size(frame)};
}

static Frame frame_end(Writer *frame) {
    LIST_PUSH(frame->rest.arena, frame->parts, buffer_bytes(&frame->rest));
    uint64_t size = frame_size(frame->parts);
    memcpy((void *)frame->parts.items->data, &size, sizeof size);
    return frame->parts;
}

// The payload is `head` and then `tail`.
static void put_parts(Writer *frame, uint32_t tag, Bytes head, Bytes tail) {
    buffer_append(&frame->rest, &(RecordHeader){tag, (uint32_t)(head.size + tail.size)},
                  sizeof(RecordHeader));
    append(frame, head);
    append(frame, tail);
}

static void put(Writer *frame, uint32_t tag, Bytes payload) {
    put_parts(frame, tag, payload, (Bytes){0});
}

static void put_number(Writer *frame, Tag tag, uint64_t number) {
    put(frame, tag, (Bytes){(const uint8_t *)&number, sizeof number});
}

static void put_text(Writer *frame, Tag tag, const char *text) {
    if (text)
        put(frame, tag, bytes_of_string(text));
}

static void put_names(Writer *frame, Tag tag, Names names) {
    FOR_EACH (name, names)
        put_text(frame, tag, *name);
}

static void put_value(Writer *frame, const Value *value) {
    Arena *arena = frame->rest.arena;
    Bytes elements = {0};
    bool large = value->tensor && value->tensor->type != TYPE_STRING &&
                 value->tensor->count >= LEAST_BORROWED;
    Bytes head = large ? tensor_serialize_head(arena, value->tensor, &elements)
                       : value_serialize(arena, value, NULL);
    if (head.size + elements.size > MAX_MESSAGE_BYTES)
        put(frame, TAG_VALUE + VALUE_OTHER, (Bytes){0});
    else
        put_parts(frame, TAG_VALUE + value->kind, head, elements);
}

Frame greeting_encode(Arena *arena, const Greeting *greeting) {
    const Capabilities *capabilities = &greeting->capabilities;
    Writer frame = frame_begin(arena);
    put_number(&frame, TAG_PROTOCOL, PROTOCOL_VERSION);
    put_text(&frame, TAG_FAILURE, greeting->failure);
    put_number(&frame, TAG_PID, (uint64_t)greeting->pid);
    put_number(&frame, TAG_END_STATUS, (uint64_t)greeting->end_status);
    put_text(&frame, TAG_NAME, capabilities->name);
    put_text(&frame, TAG_VERSION, capabilities->version);
    put_number(&frame, TAG_NEWEST_OPSET, (uint64_t)capabilities->newest_opset);
    put_number(&frame, TAG_TYPES, capabilities->types);
    put_number(&frame, TAG_ONE_LEVEL, capabilities->one_level);
    put_number(&frame, TAG_REWRITES, capabilities->rewrites);
    put_number(&frame, TAG_NARROWED, capabilities->narrowed);
    put_number(&frame, TAG_READS_FILES, capabilities->reads_files);
    put_number(&frame, TAG_SATURATES, capabilities->saturates);
    put_number(&frame, TAG_TAKES_MAPS, capabilities->takes_maps);
    put_number(&frame, TAG_ROUNDS_TO, capabilities->narrowing.type);
    put_names(&frame, TAG_ROUNDED_OPERATOR, capabilities->narrowing.operators);
    put_number(&frame, TAG_CALIBRATES, capabilities->narrowing.calibrates);
    put_number(&frame, TAG_COMPILES, capabilities->compiles);
    put_text(&frame, TAG_PROFILE, capabilities->profile);
    put_names(&frame, TAG_OPERATOR, capabilities->operators);
    FOR_EACH (domain, capabilities->domains)
        put_text(&frame, TAG_DOMAIN, *domain);
    put_names(&frame, TAG_OPTION, capabilities->variations);
    put_number(&frame, TAG_BLOCKS, capabilities->blocks);
    FOR_EACH (pass, capabilities->passes) {
        put_text(&frame, TAG_PASS, pass->name);
        put_names(&frame, TAG_RULE, pass->rules);
        put_text(&frame, TAG_TRADE, pass->trade);
        put_text(&frame, TAG_SAME_CODE, pass->code);
    }
    return frame_end(&frame);
}

Frame request_encode(Arena *arena, const Request *request) {
    Writer frame = frame_begin(arena);
    put_number(&frame, TAG_LEVEL, request->level);
    put_names(&frame, TAG_DISABLE, request->disabled);
    put_number(&frame, TAG_WANT_FIRED, request->wants_fired);
    put_number(&frame, TAG_WANT_OPTIMIZED, request->wants_optimized);
    put_number(&frame, TAG_WANT_EDGES, request->wants_edges);
    put_number(&frame, TAG_TIMED, request->timed);
    put_text(&frame, TAG_FOLDER, request->folder);
    put_names(&frame, TAG_OPTION, request->options);
    put_number(&frame, TAG_WANT_BLOCKS, request->wants_blocks);
    FOR_EACH (feeds, request->runs) {
        put_text(&frame, TAG_RUN, "");
        FOR_EACH (feed, *feeds) {
            put_text(&frame, TAG_INPUT, feed->name);
            put_value(&frame, &feed->value);
        }
    }
    put(&frame, TAG_MODEL, request->model);
    return frame_end(&frame);
}

static bool repeats_large_outputs(const Run *run, const Run *first) {
    bool large = false, same = run != first && run->outputs.count == first->outputs.count;
    FOR_EACH (output, run->outputs)
        large |= output->tensor && output->tensor->count >= LEAST_BORROWED;
    for (size_t i = 0; large && same && i < run->outputs.count; i++)
        same = value_equal(&run->outputs.items[i], &first->outputs.items[i]);
    return large && same;
}

Frame reply_encode(Arena *arena, const Reply *reply) {
    Writer frame = frame_begin(arena);
    put_number(&frame, TAG_STATUS, reply->status);
    put_text(&frame, TAG_MESSAGE, reply->message);
    put_number(&frame, TAG_LACKS_KERNEL, reply->lacks_kernel);
    put_names(&frame, TAG_FIRED, reply->fired);
    put_number(&frame, TAG_RUNTIME_NANOSECONDS, (uint64_t)(reply->runtime_seconds * 1e9));
    put_number(&frame, TAG_WORKER_NANOSECONDS, (uint64_t)(reply->worker_seconds * 1e9));
    put(&frame, TAG_MODEL, reply->optimized);
    put_names(&frame, TAG_ON_DEVICE, reply->placement.on_device);
    put_names(&frame, TAG_ON_CPU, reply->placement.on_cpu);
    put_number(&frame, TAG_SPENT, reply->spent);
    put(&frame, TAG_EDGES, reply->edges);
    put(&frame, TAG_BLOCKS, reply->blocks);
    put_number(&frame, TAG_WALL_NANOSECONDS, (uint64_t)(reply->wall_seconds * 1e9));
    FOR_EACH (run, reply->runs) {
        put_text(&frame, TAG_RUN, "");
        put_number(&frame, TAG_STATUS, run->status);
        put_text(&frame, TAG_MESSAGE, run->message);
        if (repeats_large_outputs(run, reply->runs.items)) {
            put_text(&frame, TAG_AS_FIRST, "");
            continue;
        }
        FOR_EACH (output, run->outputs)
            put_value(&frame, output);
    }
    return frame_end(&frame);
}
