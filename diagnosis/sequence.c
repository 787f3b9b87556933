#include "diagnosis/sequence.h"

#include "backends/protocol.h"
#include "minimizer/minimizer.h"
#include "model/onnx_file.h"
#include "support/clock.h"
#include "support/process.h"

enum { FEW_MODELS = 2 };

typedef struct {
    const Fault *fault;
    Case last;
    size_t place; // of the request whose model is being shrunk
    Request request;
} Sequence;

static bool crashes_after(const Sequence *sequence, Arena *arena, Messages earlier, bool *crashes,
                          Error *error) {
    ArenaMark mark = arena_mark(arena);
    Case candidate = sequence->last;
    candidate.earlier = earlier;
    Trial trial = trial_begin(arena, &candidate);
    bool ran = fault_shows(sequence->fault, &trial, (Names){0}, crashes, error);
    arena_rewind(arena, mark);
    return ran;
}

static bool drop_requests(Sequence *sequence, Arena *arena, double deadline, Error *error) {
    Messages *best = &sequence->last.earlier;
    for (size_t length = best->count / 2; length; length /= 2) {
        for (size_t from = 0; from < best->count && length < best->count;) {
            Messages fewer = {0};
            for (size_t i = 0; i < best->count; i++)
                if (i < from || i >= from + length)
                    LIST_PUSH(arena, fewer, best->items[i]);
            bool crashes = false;
            if (wall_seconds() > deadline)
                return true;
            if (!crashes_after(sequence, arena, fewer, &crashes, error))
                return false;
            if (crashes)
                *best = fewer;
            else
                from += length;
        }
    }
    return true;
}

static Messages with_model(const Sequence *sequence, Arena *arena, const Case *model) {
    Request request = sequence->request;
    request.model = model_serialize(arena, &model->model);
    request.runs = (__typeof__(request.runs)){0};
    while (request.runs.count < sequence->request.runs.count)
        LIST_PUSH(arena, request.runs, model->sets.items->inputs);
    Messages earlier = sequence->last.earlier;
    LIST_DETACH(arena, earlier);
    earlier.items[sequence->place] = frame_message(arena, request_encode(arena, &request));
    return earlier;
}

static bool still_does_harm(void *context, Arena *arena, const Case *candidate,
                            const Evaluation *evaluation, bool *fails, Error *error) {
    return crashes_after(context, arena, with_model(context, arena, candidate), fails, error);
}

static bool shrink_model(Sequence *sequence, Arena *arena, double deadline, Error *error) {
    Case whole = {0}, small;
    Error ignored;
    if (!request_decode(arena, sequence->last.earlier.items[sequence->place], &sequence->request,
                        &ignored) ||
        !sequence->request.runs.count ||
        !model_parse(arena, sequence->request.model, NULL, &whole.model, &ignored))
        return true;
    LIST_PUSH(arena, whole.sets, (DataSet){sequence->request.runs.items[0]});
    bool harms = false;
    if (!still_does_harm(sequence, arena, &whole, NULL, &harms, error))
        return false;
    Problem problem = {.fails = still_does_harm,
                       .context = sequence,
                       .profile = sequence->fault->setting.target->profile,
                       .deadline = deadline,
                       .nodes_only = true};
    if (harms && !minimize(arena, &whole, &problem, &small, error))
        return false;
    if (harms)
        sequence->last.earlier = with_model(sequence, arena, &small);
    return true;
}

bool shrink_sequence(Fault *fault, Trial *trial, Messages earlier, double deadline, bool *repeats,
                     Error *error) {
    Arena *arena = trial->arena;
    Sequence sequence = {fault, *trial->test_case};
    sequence.last.earlier = earlier;
    *repeats = false;
    if (earlier.count && !crashes_after(&sequence, arena, earlier, repeats, error))
        return false;
    if (!*repeats)
        return true;
    bool going = drop_requests(&sequence, arena, deadline, error);
    size_t count = sequence.last.earlier.count;
    for (; going && count <= FEW_MODELS && sequence.place < count; sequence.place++)
        going = shrink_model(&sequence, arena, deadline, error);
    *trial = trial_begin(arena, CLONE(arena, &sequence.last));
    return going || interrupted();
}

Names sequence_operators(Arena *arena, Messages earlier) {
    Names operators = {0};
    for (size_t i = 0; earlier.count <= FEW_MODELS && i < earlier.count; i++) {
        Request request;
        Error ignored;
        const Graph *graph = request_decode(arena, earlier.items[i], &request, &ignored)
                                 ? model_peek(arena, request.model)
                                 : NULL;
        Names own = graph ? graph_operators(arena, graph) : (Names){0};
        FOR_EACH (op, own)
            LIST_PUSH(arena, operators, *op);
    }
    return operators;
}
