// A whole backend for docs/worker-protocol.md. Its runtime has only Identity, so each output is the
// input: put your own in `load` and `run`.
//
//   cc examples/worker.c -o worker
//   harness fuzz -b worker:command=./worker --nodes 1 --time 2s
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROTOCOL = 1, NAME = 2, NEWEST_OPSET = 7, OPERATOR = 9, ONE_LEVEL = 13 };
enum { MODEL = 20, RUN = 25, STATUS = 40, MESSAGE = 41, TENSOR = 60 };
enum { UNSUPPORTED = 1 };

typedef struct {
    uint32_t tag, size;
} Header;

// The frame that is being written.
static FILE *frame;
static char *frame_data;
static size_t frame_size;

static void put(uint32_t tag, const void *payload, size_t size) {
    frame = frame ? frame : open_memstream(&frame_data, &frame_size);
    fwrite(&(Header){tag, (uint32_t)size}, sizeof(Header), 1, frame);
    fwrite(payload, 1, size, frame);
}

static void put_number(uint32_t tag, uint64_t number) { put(tag, &number, sizeof number); }
static void put_text(uint32_t tag, const char *text) { put(tag, text, strlen(text)); }

static void send_frame(void) {
    fclose(frame);
    frame = NULL;
    fwrite(&(uint64_t){frame_size}, sizeof(uint64_t), 1, stdout);
    fwrite(frame_data, 1, frame_size, stdout);
    fflush(stdout);
    free(frame_data);
}

// Steps over one protobuf field. Only those with a length have content.
static const uint8_t *next_field(const uint8_t *at, uint64_t *key, uint64_t *size) {
    uint64_t *parts[] = {key, size};
    for (int part = 0; part < 2; part++) {
        *parts[part] = 0;
        for (int shift = 0; !shift || at[-1] & 128; shift += 7)
            *parts[part] |= (uint64_t)(*at++ & 127) << shift;
    }
    *size = (*key & 7) == 2 ? *size : 0;
    return at;
}

// Counts the fields with this number, and gives the last.
static int find(const uint8_t *at, size_t size, unsigned number, const uint8_t **last,
                size_t *last_size) {
    int count = 0;
    for (const uint8_t *end = at + size; at < end;) {
        uint64_t key = 0, length = 0;
        at = next_field(at, &key, &length);
        if (key >> 3 == number) {
            count++;
            *last = at;
            *last_size = length;
        }
        at += length;
    }
    return count;
}

// Gives why the ModelProto is not supported, or NULL.
static const char *load(const uint8_t *model, size_t size) {
    enum { GRAPH = 7, NODE = 1, INITIALIZER = 5, INPUT = 11, OUTPUT = 12, OP_TYPE = 4 };
    const uint8_t *graph = NULL, *part = NULL;
    size_t graph_size = 0, part_size = 0;
    int fits = find(model, size, GRAPH, &graph, &graph_size) &&
               find(graph, graph_size, INITIALIZER, &part, &part_size) == 0 &&
               find(graph, graph_size, INPUT, &part, &part_size) == 1 &&
               find(graph, graph_size, OUTPUT, &part, &part_size) == 1 &&
               find(graph, graph_size, NODE, &part, &part_size) == 1 &&
               find(part, part_size, OP_TYPE, &part, &part_size) && part_size == 8 &&
               memcmp(part, "Identity", part_size) == 0;
    return fits ? NULL : "only a lone Identity of an input is supported";
}

static void run(Header input, const uint8_t *value) { put(input.tag, value, input.size); }

static void answer(const uint8_t *request, size_t size) {
    const char *problem = "there is no model";
    Header header;
    for (size_t at = 0; at < size; at += sizeof header + header.size) {
        memcpy(&header, request + at, sizeof header);
        if (header.tag == MODEL)
            problem = load(request + at + sizeof header, header.size);
    }
    put_number(STATUS, problem ? UNSUPPORTED : 0);
    put_text(MESSAGE, problem ? problem : "");
    for (size_t at = 0; !problem && at < size; at += sizeof header + header.size) {
        memcpy(&header, request + at, sizeof header);
        if (header.tag == RUN)
            put_text(RUN, "");
        else if (header.tag >= TENSOR && header.tag <= TENSOR + 2)
            run(header, request + at + sizeof header);
    }
    send_frame();
}

int main(void) {
    put_number(PROTOCOL, 1);
    put_text(NAME, "example");
    put_number(NEWEST_OPSET, 21);
    put_text(OPERATOR, "Identity");
    put_number(ONE_LEVEL, 1);
    send_frame();
    for (uint64_t size = 0; fread(&size, sizeof size, 1, stdin) == 1;) {
        uint8_t *request = malloc(size);
        if (request && fread(request, 1, size, stdin) == size)
            answer(request, size);
        free(request);
    }
    return 0;
}
