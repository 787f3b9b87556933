#include "model/proto.h"

#include <errno.h>

static bool take_varint(Bytes *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 70 && rest->size; shift += 7) {
        uint8_t byte = *rest->data++;
        rest->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

typedef struct {
    size_t messages, nodes;
} Census;

// Two bytes of a file may unpack to hundreds, so limits are checked on the bytes.
static bool check_framing(const ProtobufCMessageDescriptor *descriptor, Bytes rest, int depth,
                          Census *census, Error *error) {
    if (descriptor == &onnx__node_proto__descriptor && ++census->nodes > MAX_NODES)
        return FAIL(error, "it has more than the limit of %d nodes", MAX_NODES);
    if (++census->messages > MAX_MESSAGES)
        return FAIL(error, "it has more than the limit of %d protobuf messages", MAX_MESSAGES);
    if (depth > MAX_MESSAGE_DEPTH)
        return FAIL(error, "messages are nested more than %d deep", MAX_MESSAGE_DEPTH);
    while (rest.size) {
        uint64_t key = 0, length = 0, ignored = 0;
        bool whole = take_varint(&rest, &key);
        uint64_t wire = key & 7;
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(descriptor, (uint32_t)key >> 3);
        if (wire == PROTOBUF_C_WIRE_TYPE_VARINT)
            whole &= take_varint(&rest, &ignored);
        else if (wire == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            whole &= take_varint(&rest, &length);
        else if (wire == PROTOBUF_C_WIRE_TYPE_32BIT || wire == PROTOBUF_C_WIRE_TYPE_64BIT)
            length = wire == PROTOBUF_C_WIRE_TYPE_32BIT ? 4 : 8;
        else
            return FAIL(error, "not an ONNX %s", descriptor->short_name);
        if (!whole || length > rest.size)
            return field ? FAIL(error, "cut short or damaged: it ends inside %s.%s",
                                descriptor->short_name, field->name)
                         : FAIL(error, "not an ONNX %s", descriptor->short_name);
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE &&
            !check_framing(field->descriptor, (Bytes){rest.data, length}, depth + 1, census, error))
            return false;
        rest = (Bytes){rest.data + length, rest.size - length};
    }
    return true;
}

static void *allocate(void *arena, size_t size) { return arena_try_allocate(arena, size, 1); }

static void keep(void *arena, void *memory) {}

void *proto_unpack(Arena *arena, const ProtobufCMessageDescriptor *descriptor, Bytes bytes,
                   Error *error) {
    if (!check_framing(descriptor, bytes, 0, &(Census){0}, error))
        return NULL;
    ProtobufCAllocator allocator = {allocate, keep, arena};
    errno = 0;
    void *message = protobuf_c_message_unpack(descriptor, &allocator, bytes.size, bytes.data);
    if (!message && errno == ENOMEM)
        arena_on_exhaustion();
    if (!message)
        error_set(error, "not an ONNX %s", descriptor->short_name);
    return message;
}

Bytes proto_pack(Arena *arena, const void *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size > MAX_MESSAGE_BYTES)
        return (Bytes){NULL, size};
    uint8_t *data = arena_allocate(arena, size, 1);
    return (Bytes){data, protobuf_c_message_pack(message, data)};
}

void *proto_create(Arena *arena, const ProtobufCMessageDescriptor *descriptor) {
    void *message = arena_allocate(arena, 1, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

Bytes *texts_from_proto(Arena *arena, const ProtobufCBinaryData *texts, size_t count) {
    Bytes *copies = NEW_ARRAY(arena, Bytes, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = (Bytes){arena_copy(arena, texts[i].data, texts[i].len), texts[i].len};
    return copies;
}

ProtobufCBinaryData *texts_to_proto(Arena *arena, const Bytes *texts, size_t count) {
    ProtobufCBinaryData *views = NEW_ARRAY(arena, ProtobufCBinaryData, count);
    // protobuf-c hands even an empty text to memcpy, which must not get NULL.
    for (size_t i = 0; i < count; i++)
        views[i] = (ProtobufCBinaryData){texts[i].size,
                                         texts[i].size ? (uint8_t *)texts[i].data : (uint8_t *)""};
    return views;
}
