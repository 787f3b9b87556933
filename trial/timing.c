#include "trial/timing.h"
#include "model/onnx_file.h"
#include "support/checked.h"
#include "support/clock.h"
#include "support/process.h"

#include <math.h>

enum { LEAST_ROUNDS = 3, MOST_RUNS = 1000, MOST_SHORT_RUNS = 100000, MOST_REPLY_BYTES = 1 << 30 };

static bool time_request(Arena *arena, const Target *target, Request request, Feeds feeds,
                         size_t runs, double *least, size_t *bytes, const char **problem,
                         Error *error) {
    ArenaMark mark = arena_mark(arena);
    request.level = target->levels[target->level_count - 1];
    request.timed = true;
    for (size_t i = 0; i < runs; i++)
        LIST_PUSH(arena, request.runs, feeds);
    Reply reply;
    if (!target_run(target, arena, &request, &reply, error))
        return false;
    Run run = reply.status ? (Run){reply.status, reply.message} : reply.runs.items[0];
    *bytes = GREATER(*bytes, (arena_mark(arena).used - mark.used) / runs);
    *least = LESSER(*least, reply.wall_seconds);
    if (run.status)
        *problem = arena_format(arena, "%s: %s", target->spec.text,
                                run.message ? run.message : "no message");
    else
        arena_rewind(arena, mark);
    return true;
}

// The protocol has no clock for each run. A load with one run, and a load with many, give both.
bool time_case(Arena *arena, const Case *test_case, Targets targets, double seconds,
               Timing *timings, const char **problem, Error *error) {
    Request *requests = NEW_ARRAY(arena, Request, targets.count);
    Feeds feeds = test_case->sets.items->inputs;
    double *once = NEW_ARRAY(arena, double, targets.count),
           *many = NEW_ARRAY(arena, double, targets.count), slowest = 0,
           end = wall_seconds() + seconds;
    size_t bytes = 1;
    *problem = NULL;
    for (size_t i = 0; i < targets.count && !*problem; i++) {
        once[i] = many[i] = INFINITY;
        requests[i] = target_request(&targets.items[i], arena, &test_case->model);
        if (!time_request(arena, &targets.items[i], requests[i], feeds, 1, &once[i], &bytes,
                          problem, error))
            return false;
        slowest = GREATER(slowest, once[i]);
    }
    size_t more = (size_t)LESSER(GREATER(seconds / 20 / slowest, 20), MOST_RUNS);
    more = LESSER(more, GREATER(MOST_REPLY_BYTES / bytes, 1));
    // Runs that are short beside the load would drown in its jitter, so they get more.
    for (double longest = slowest; !*problem && longest < LESSER(2 * slowest, seconds / 10) &&
                                   4 * more <= LESSER(MOST_SHORT_RUNS, MOST_REPLY_BYTES / bytes);) {
        more *= 4;
        for (size_t i = 0; i < targets.count && !*problem; i++) {
            double taken = INFINITY;
            if (!time_request(arena, &targets.items[i], requests[i], feeds, 1 + more, &taken,
                              &bytes, problem, error))
                return false;
            longest = GREATER(longest, taken);
        }
    }
    bool going = true;
    for (int round = 0; going && !*problem && (round < LEAST_ROUNDS || wall_seconds() < end);
         round++) {
        for (size_t i = 0; going && i < targets.count && !*problem; i++)
            going = time_request(arena, &targets.items[i], requests[i], feeds, 1, &once[i], &bytes,
                                 problem, error) &&
                    time_request(arena, &targets.items[i], requests[i], feeds, 1 + more, &many[i],
                                 &bytes, problem, error) &&
                    (!interrupted() || FAIL(error, "interrupted"));
        // After an interrupt, the rounds so far count.
        if (!going && (!round || !interrupted()))
            return false;
    }
    for (size_t i = 0; i < targets.count; i++) {
        timings[i].run = GREATER(many[i] - once[i], 0) / (double)more;
        timings[i].load = GREATER(once[i] - timings[i].run, 0);
    }
    return true;
}
