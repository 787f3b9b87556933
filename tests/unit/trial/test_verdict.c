// A verdict follows from the oracle's evaluation and the backend's reply alone.
#include "oracle/plain.h"
#include "trial/verdict.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static Values one_float(Arena *arena, Number value) {
    Tensor *tensor = tensor_create(arena, TYPE_FLOAT32, &SHAPE(1));
    tensor_set(tensor, 0, value);
    Values values = {0};
    LIST_PUSH(arena, values, value_of_tensor(tensor));
    return values;
}

// Its one output is exactly 2.
static Evaluation *evaluation_of_two(Arena *arena) {
    const Profile *profile = NULL;
    Error error;
    assert_true(profile_load(arena, "default", &profile, &error));
    Evaluation *evaluation = evaluation_create(arena, profile, NULL);
    LIST_PUSH(arena, evaluation->outputs,
              allowed_from_value(arena, profile, one_float(arena, 2).items, NULL));
    return evaluation;
}

static Outcome judged(Arena *arena, const Evaluation *evaluation, Run run) {
    Outcome outcome = {0};
    LIST_PUSH(arena, outcome.reply.runs, run);
    verdict_on_run(arena, evaluation, &outcome);
    return outcome;
}

static void each_reply_has_its_verdict(void **arena) {
    const struct {
        Run run;
        Verdict verdict;
        Symptom symptom;
    } rows[] = {
        {{STATUS_OK, NULL, one_float(*arena, 2)}, VERDICT_PASS, SYMPTOM_NONE},
        {{STATUS_OK, NULL, one_float(*arena, 3)}, VERDICT_BUG, SYMPTOM_WRONG_VALUE},
        {{STATUS_OK}, VERDICT_BUG, SYMPTOM_WRONG_SHAPE},
        {{STATUS_UNSUPPORTED, "no kernel"}, VERDICT_UNSUPPORTED, SYMPTOM_NONE},
        {{STATUS_ERROR, "bad"}, VERDICT_BUG, SYMPTOM_RUN_ERROR},
        {{STATUS_CRASH, "killed"}, VERDICT_BUG, SYMPTOM_CRASH},
        {{STATUS_HANG, "no answer"}, VERDICT_BUG, SYMPTOM_HANG},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Outcome outcome = judged(*arena, evaluation_of_two(*arena), rows[i].run);
        assert_int_equal(outcome.verdict, rows[i].verdict);
        assert_int_equal(outcome.symptom, rows[i].symptom);
    }
}

static void what_the_oracle_gave_up_on_may_be_slow_but_may_not_crash(void **arena) {
    Evaluation *evaluation = evaluation_of_two(*arena);
    evaluation->status = NODE_BEYOND;
    evaluation->exhausted = true;
    assert_int_equal(judged(*arena, evaluation, (Run){STATUS_HANG, "no answer"}).verdict,
                     VERDICT_INCONCLUSIVE);
    assert_int_equal(judged(*arena, evaluation, (Run){STATUS_CRASH, "killed"}).verdict,
                     VERDICT_BUG);
}

static void two_runs_must_agree_unless_the_output_is_unsteady(void **arena) {
    Evaluation *evaluation = evaluation_of_two(*arena);
    Run first = {STATUS_OK, NULL, one_float(*arena, 2)},
        again = {STATUS_OK, NULL, one_float(*arena, 3)};
    Outcome outcome = judged(*arena, evaluation, first);
    Allowed *output = (Allowed *)evaluation->outputs.items[0];
    output->unsteady = true;
    verdict_on_repeat(evaluation, first, again, &outcome);
    assert_int_equal(outcome.verdict, VERDICT_PASS);
    output->unsteady = false;
    verdict_on_repeat(evaluation, first, again, &outcome);
    assert_int_equal(outcome.symptom, SYMPTOM_NONDETERMINISTIC);
}

static int create(void **arena) {
    *arena = arena_create(UNLIMITED);
    return 0;
}

static int destroy(void **arena) {
    arena_destroy(*arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reply_has_its_verdict),
        cmocka_unit_test(what_the_oracle_gave_up_on_may_be_slow_but_may_not_crash),
        cmocka_unit_test(two_runs_must_agree_unless_the_output_is_unsteady),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
