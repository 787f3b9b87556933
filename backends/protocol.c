#include "backends/protocol.h"

#include "backends/blocks.h"
#include "model/onnx_file.h"
#include "support/checked.h"

#include <inttypes.h>
#include <string.h>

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

typedef struct {
    Arena *arena;
    Bytes rest, payload;
    uint32_t tag;
    uint64_t number;
} Records;

static bool next_record(Records *records) {
    RecordHeader header;
    Bytes rest = records->rest;
    if (rest.size < sizeof header)
        return false;
    memcpy(&header, rest.data, sizeof header);
    if (header.size > rest.size - sizeof header)
        return false;
    records->tag = header.tag;
    records->payload = (Bytes){rest.data + sizeof header, header.size};
    records->rest =
        (Bytes){records->payload.data + header.size, rest.size - sizeof header - header.size};
    records->number = 0;
    if (header.size == sizeof records->number)
        memcpy(&records->number, records->payload.data, header.size);
    return true;
}

static const char *text_of(const Records *records) {
    return arena_copy(records->arena, records->payload.data, records->payload.size);
}

static Bytes bytes_of(const Records *records) {
    return (Bytes){(const uint8_t *)text_of(records), records->payload.size};
}

static double seconds_of(const Records *records) {
    return 1e-9 * (double)LESSER(records->number, (uint64_t)INT64_MAX);
}

static bool holds_value(const Records *records) {
    return records->tag >= TAG_VALUE && records->tag <= TAG_VALUE + VALUE_MAP;
}

static bool take_value(const Records *records, Value *value, Error *error) {
    *value = (Value){(ValueKind)(records->tag - TAG_VALUE)};
    return value->kind == VALUE_OTHER ||
           value_parse(records->arena, records->payload, value->kind, value, NULL, error);
}

static bool finish(const Records *records, Error *error) {
    return !records->rest.size || FAIL(error, "a record is cut short");
}

bool message_is_greeting(Bytes message) {
    Records records = {.rest = message};
    return next_record(&records) && records.tag == TAG_PROTOCOL;
}

bool greeting_decode(Arena *arena, Bytes message, Greeting *greeting, Error *error) {
    Records records = {arena, message};
    *greeting = (Greeting){{.name = "worker", .version = "", .types = REAL_TYPES}};
    Capabilities *capabilities = &greeting->capabilities;
    if (!next_record(&records) || records.tag != TAG_PROTOCOL)
        return FAIL(error, "it does not speak the worker protocol");
    if (records.number != PROTOCOL_VERSION)
        return FAIL(error, "it speaks version %" PRIu64 " of the worker protocol, not %d",
                    records.number, PROTOCOL_VERSION);
    while (next_record(&records)) {
        Pass *pass = capabilities->passes.count
                         ? &capabilities->passes.items[capabilities->passes.count - 1]
                         : NULL;
        switch (records.tag) {
        case TAG_FAILURE: greeting->failure = text_of(&records); break;
        case TAG_PID: greeting->pid = (int)records.number; break;
        case TAG_END_STATUS: greeting->end_status = (int)records.number; break;
        case TAG_NAME: capabilities->name = text_of(&records); break;
        case TAG_VERSION: capabilities->version = text_of(&records); break;
        case TAG_NEWEST_OPSET: capabilities->newest_opset = (int)records.number; break;
        case TAG_TYPES: capabilities->types = (TypeSet)records.number; break;
        case TAG_COMPILES: capabilities->compiles = records.number; break;
        case TAG_PROFILE: capabilities->profile = text_of(&records); break;
        case TAG_ONE_LEVEL: capabilities->one_level = records.number; break;
        case TAG_REWRITES: capabilities->rewrites = records.number; break;
        case TAG_NARROWED: capabilities->narrowed = (TypeSet)records.number; break;
        case TAG_READS_FILES: capabilities->reads_files = records.number; break;
        case TAG_SATURATES: capabilities->saturates = records.number; break;
        case TAG_OPTION: LIST_PUSH(arena, capabilities->variations, text_of(&records)); break;
        case TAG_BLOCKS: capabilities->blocks = LESSER(records.number, MOST_BLOCKS); break;
        case TAG_DOMAIN: LIST_PUSH(arena, capabilities->domains, text_of(&records)); break;
        case TAG_TAKES_MAPS: capabilities->takes_maps = records.number; break;
        case TAG_ROUNDS_TO:
            if (records.number >= TYPE_COUNT ||
                (records.number && !type_set_has(NARROWING_TYPES, (ElementType)records.number)))
                return FAIL(error, "the type that it rounds to is not float16, bfloat16 or int8");
            capabilities->narrowing.type = (ElementType)records.number;
            break;
        case TAG_ROUNDED_OPERATOR:
            LIST_PUSH(arena, capabilities->narrowing.operators, text_of(&records));
            break;
        case TAG_CALIBRATES: capabilities->narrowing.calibrates = records.number; break;
        case TAG_OPERATOR: LIST_PUSH(arena, capabilities->operators, text_of(&records)); break;
        case TAG_PASS: LIST_PUSH(arena, capabilities->passes, (Pass){text_of(&records)}); break;
        case TAG_RULE:
        case TAG_TRADE:
        case TAG_SAME_CODE:
            if (!pass)
                return FAIL(error, "a rule or a trade comes before any pass");
            if (records.tag == TAG_RULE)
                LIST_PUSH(arena, pass->rules, text_of(&records));
            else
                *(records.tag == TAG_TRADE ? &pass->trade : &pass->code) = text_of(&records);
            break;
        default: break;
        }
    }
    return finish(&records, error);
}

bool request_decode(Arena *arena, Bytes message, Request *request, Error *error) {
    Records records = {arena, message};
    *request = (Request){0};
    NamedValue feed = {""};
    while (next_record(&records)) {
        switch (records.tag) {
        case TAG_MODEL: request->model = records.payload; break;
        case TAG_LEVEL:
            request->level = records.number < LEVEL_COUNT ? (Level)records.number : LEVEL_ALL;
            break;
        case TAG_DISABLE: LIST_PUSH(arena, request->disabled, text_of(&records)); break;
        case TAG_WANT_FIRED: request->wants_fired = records.number; break;
        case TAG_WANT_OPTIMIZED: request->wants_optimized = records.number; break;
        case TAG_RUN: LIST_PUSH(arena, request->runs, (Feeds){0}); break;
        case TAG_WANT_EDGES: request->wants_edges = records.number; break;
        case TAG_OPTION: LIST_PUSH(arena, request->options, text_of(&records)); break;
        case TAG_WANT_BLOCKS: request->wants_blocks = records.number; break;
        case TAG_TIMED: request->timed = records.number; break;
        case TAG_FOLDER: request->folder = text_of(&records); break;
        case TAG_INPUT: feed.name = text_of(&records); break;
        default: break;
        }
        if (holds_value(&records) && request->runs.count) {
            if (!take_value(&records, &feed.value, error))
                return false;
            LIST_PUSH(arena, request->runs.items[request->runs.count - 1], feed);
        }
    }
    return finish(&records, error);
}

bool reply_decode(Arena *arena, Bytes message, Reply *reply, Error *error) {
    Records records = {arena, message};
    *reply = (Reply){0};
    while (next_record(&records)) {
        Run *run = reply->runs.count ? &reply->runs.items[reply->runs.count - 1] : NULL;
        switch (records.tag) {
        case TAG_STATUS:
            if (records.number > STATUS_ERROR)
                return FAIL(error, "unknown status %" PRIu64, records.number);
            *(run ? &run->status : &reply->status) = (Status)records.number;
            break;
        case TAG_MESSAGE: *(run ? &run->message : &reply->message) = text_of(&records); break;
        case TAG_FAILURE: reply->failure = text_of(&records); break;
        case TAG_LACKS_KERNEL: reply->lacks_kernel = records.number; break;
        case TAG_ON_DEVICE: LIST_PUSH(arena, reply->placement.on_device, text_of(&records)); break;
        case TAG_ON_CPU: LIST_PUSH(arena, reply->placement.on_cpu, text_of(&records)); break;
        case TAG_SPENT: reply->spent = records.number; break;
        case TAG_WALL_NANOSECONDS: reply->wall_seconds = seconds_of(&records); break;
        case TAG_BLOCKS: reply->blocks = bytes_of(&records); break;
        case TAG_EDGES: reply->edges = bytes_of(&records); break;
        case TAG_FIRED: LIST_PUSH(arena, reply->fired, text_of(&records)); break;
        case TAG_RUNTIME_NANOSECONDS: reply->runtime_seconds = seconds_of(&records); break;
        case TAG_WORKER_NANOSECONDS: reply->worker_seconds = seconds_of(&records); break;
        case TAG_MODEL: reply->optimized = bytes_of(&records); break;
        case TAG_RUN: LIST_PUSH(arena, reply->runs, (Run){0}); break;
        case TAG_AS_FIRST:
            if (run)
                run->outputs =
                    (Values){reply->runs.items->outputs.items, reply->runs.items->outputs.count};
            break;
        default: break;
        }
        if (holds_value(&records) && run) {
            Value output;
            if (!take_value(&records, &output, error))
                return false;
            LIST_PUSH(arena, run->outputs, output);
        }
    }
    return finish(&records, error);
}
