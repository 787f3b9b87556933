// Decodes the messages of the worker protocol.
#include "backends/blocks.h"
#include "backends/protocol.h"
#include "backends/protocol_records.h"
#include "model/onnx_file.h"
#include "support/checked.h"

#include <inttypes.h>
#include <string.h>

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
