#include "guidance/feedback.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { STEERING_PERIOD = 256, NOVELTY_SLOTS = 1 << 16 };

// Of one operator, motif or main type. All four decay, so that the aim follows what is known now.
typedef struct {
    double uses, wasted, novelty, blocks;
    uint32_t base;
} Record;

struct Feedback {
    Aim *aim;
    Record operators[MAX_OPERATORS], types[TYPE_COUNT], *motifs;
    uint16_t reached[NOVELTY_SLOTS]; // how often each kind of node, and each pass, has been seen
    size_t cases;
};

Feedback *feedback_create(Arena *arena, Aim *aim) {
    Feedback *feedback = NEW(arena, Feedback);
    feedback->aim = aim;
    feedback->motifs = NEW_ARRAY(arena, Record, aim->motifs.count);
    for (size_t i = 0; i < MAX_OPERATORS; i++)
        feedback->operators[i].base = aim->weights[i];
    for (size_t i = 0; i < aim->motifs.count; i++)
        feedback->motifs[i].base = aim->motif_weights[i];
    for (size_t i = 0; i < TYPE_COUNT; i++)
        feedback->types[i].base = aim->type_weights[i];
    return feedback;
}

// 1 for something never seen, and less the more often it has been.
static double reach(Feedback *feedback, uint64_t kind) {
    uint16_t *count = &feedback->reached[kind % NOVELTY_SLOTS];
    *count += *count < UINT16_MAX;
    return 1.0 / *count;
}

uint64_t node_kind(const Node *node, const Evaluation *evaluation) {
    const Allowed *first = evaluation_value(evaluation, node_input(node, 0));
    uint64_t traits[] = {(uint64_t)(node->schema - SCHEMAS),
                         first->type,
                         (uint64_t)first->shape.rank,
                         first->count == 0,
                         node->inputs.count,
                         node->outputs.count};
    uint64_t kind = XXH3_64bits(traits, sizeof traits);
    FOR_EACH (attribute, node->attributes) {
        Bytes trait = attribute->kind == ATTRIBUTE_STRING ? attribute->text
                                                          : bytes_of_string(attribute->name);
        kind = XXH3_64bits_withSeed(trait.data, trait.size, kind);
    }
    return kind;
}

// Which node of a case reached new code is not known, so each gets the credit, and what tells is
// how far one lies above the mean. One that is seldom used counts as twice the mean.
static double promise(const Record *record, double mean) {
    enum { DOUBT = 30 };
    double ratio = mean > 0 ? (record->blocks / mean + 2 * DOUBT) / (record->uses + DOUBT) : 1;
    return LESSER(GREATER(ratio * ratio * ratio, 0.4), 8);
}

static void decay(Record *records, size_t count) {
    for (Record *record = records; record < records + count; record++) {
        record->uses *= 0.98;
        record->wasted *= 0.98;
        record->novelty *= 0.98;
        record->blocks *= 0.98;
    }
}

static void steer(Record *records, uint32_t *weights, size_t count) {
    double uses = 0, blocks = 0;
    for (size_t i = 0; i < count; i++) {
        uses += records[i].uses;
        blocks += records[i].blocks;
    }
    for (Record *record = records; record < records + count; record++) {
        double waste = record->wasted / (record->uses + 10),
               novelty = (record->novelty + 1) / (record->uses + 10);
        double factor = LESSER(0.5 + 5 * novelty, 2.5) * GREATER(1 - 12 * waste, 0.15) *
                        promise(record, uses > 0 ? blocks / uses : 0);
        weights[record - records] =
            record->base ? GREATER((uint32_t)(record->base * factor), 1) : 0;
    }
    decay(records, count);
}

// Gently, since most models are in float32 however well its code is known.
static void steer_types(Record *types, uint32_t *weights) {
    const Record *usual = &types[TYPE_FLOAT32];
    double mean = usual->uses > 0 ? usual->blocks / usual->uses : 0;
    for (size_t i = 0; i < TYPE_COUNT; i++)
        weights[i] = (uint32_t)(types[i].base * LESSER(GREATER(promise(&types[i], mean), 1), 2.5));
    decay(types, TYPE_COUNT);
}

void feedback_note_case(Feedback *feedback, const Generated *generated, const Names *fired) {
    FOR_EACH (node, generated->nodes) {
        Record *record = &feedback->operators[node->schema->op_index];
        record->uses++;
        record->novelty += reach(feedback, node_kind(node, generated->evaluations.items[0]));
    }
    double novelty = 0;
    for (size_t i = 0; fired && i < fired->count; i++)
        novelty +=
            FIRED_SAMPLING * reach(feedback, XXH3_64bits(fired->items[i], strlen(fired->items[i])));
    FOR_EACH (motif, generated->motifs) {
        feedback->motifs[*motif].uses++;
        feedback->motifs[*motif].novelty += novelty;
    }
    feedback->types[generated->float_type].uses++;
    if (++feedback->cases % STEERING_PERIOD)
        return;
    steer_types(feedback->types, feedback->aim->type_weights);
    steer(feedback->operators, feedback->aim->weights, MAX_OPERATORS);
    steer(feedback->motifs, feedback->aim->motif_weights, feedback->aim->motifs.count);
}

void feedback_note_blocks(Feedback *feedback, const Generated *generated, size_t blocks) {
    double credit = log2(1 + (double)blocks);
    feedback->types[generated->float_type].blocks += credit;
    FOR_EACH (node, generated->nodes)
        feedback->operators[node->schema->op_index].blocks += credit;
    FOR_EACH (motif, generated->motifs)
        feedback->motifs[*motif].blocks += credit;
}

void feedback_note_waste(Feedback *feedback, const Generated *generated) {
    // Each takes a share, and those that keep turning up add up.
    FOR_EACH (node, generated->nodes)
        feedback->operators[node->schema->op_index].wasted += 0.15;
    FOR_EACH (motif, generated->motifs)
        feedback->motifs[*motif].wasted += 0.3 / (double)generated->motifs.count;
}
