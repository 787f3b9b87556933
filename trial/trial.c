#include "trial/trial.h"

#include "backends/protocol.h"
#include "model/describe.h"
#include "model/editing.h"
#include "model/onnx_file.h"
#include "oracle/plain.h"
#include "support/process.h"
#include "support/text.h"
#include "triage/failure.h"
#include "triage/title.h"
#include "trial/excuses.h"

enum { MOST_TURNS = 8 };

Trial trial_begin(Arena *arena, const Case *test_case) { return (Trial){arena, test_case}; }

void trial_tell_stage(const Trial *trial, const char *text) {
    if (trial->watcher)
        trial->watcher->stage(trial->watcher->context, text);
}

static Judgement *judgement_of(Trial *trial, const Profile *profile, size_t set) {
    FOR_EACH (judgement, trial->judgements)
        if (judgement->profile == profile && judgement->set == set)
            return judgement;
    const Case *test_case = trial->test_case;
    trial_tell_stage(trial, "computing the exact results");
    const Evaluation *evaluation = evaluate_any(trial->arena, profile, &test_case->model,
                                                test_case->sets.items[set].inputs, false);
    LIST_PUSH(trial->arena, trial->judgements, (Judgement){profile, set, evaluation});
    return &trial->judgements.items[trial->judgements.count - 1];
}

const Evaluation *trial_evaluation(Trial *trial, const Profile *profile, size_t set) {
    return judgement_of(trial, profile, set)->evaluation;
}

Noise *trial_noise(Trial *trial, const Profile *profile, size_t set) {
    Judgement *judgement = judgement_of(trial, profile, set);
    const Case *test_case = trial->test_case;
    if (!judgement->noise)
        judgement->noise = noise_create(trial->arena, judgement->evaluation, &test_case->model,
                                        test_case->sets.items[set].inputs);
    return judgement->noise;
}

NarrowNoise *trial_narrow_noise(Trial *trial, const Target *target, size_t set) {
    const Narrowing *narrowing = &target->capabilities->narrowing;
    Judgement *judgement = judgement_of(trial, target->profile, set);
    if (narrowing->type && judgement->narrowing != narrowing) {
        trial_tell_stage(trial, "measuring the noise of the narrower type");
        judgement->narrowing = narrowing;
        judgement->narrow_noise = narrow_noise_create(trial->arena, narrowing, trial->test_case,
                                                      set, judgement->evaluation);
    }
    return narrowing->type ? judgement->narrow_noise : NULL;
}

Request trial_request(Trial *trial, Setting setting) {
    Request *form = &trial->forms[setting.target->capabilities->reads_files];
    if (!form->model.data)
        *form = target_request(setting.target, trial->arena, &trial->test_case->model);
    return (Request){.model = form->model,
                     .folder = form->folder,
                     .options = form->options,
                     .level = setting.level,
                     .disabled = setting.disabled,
                     .hasty = setting.hasty,
                     .lenient = setting.lenient,
                     .work_seconds = trial->work_seconds};
}

// `crashed` is set if the process does not outlive them, and the reply is then that crash.
static bool serve_earlier(Trial *trial, Setting setting, Reply *reply, bool *crashed,
                          Error *error) {
    backend_restart(setting.target->backend);
    FOR_EACH (message, trial->test_case->earlier) {
        ArenaMark mark = arena_mark(trial->arena);
        Request request;
        if (!request_decode(trial->arena, *message, &request, error))
            return FAIL_IN(error, "an earlier model of the case");
        // The case may be a stranger's.
        request.folder = NULL;
        request.hasty = setting.hasty;
        if (!backend_run(setting.target->backend, trial->arena, &request, reply, error))
            return false;
        *crashed = reply->status == STATUS_CRASH;
        if (*crashed)
            break;
        arena_rewind(trial->arena, mark);
    }
    return true;
}

// A smaller case may have made the first run invalid, and a backend may then do anything.
static bool has_first_run(Trial *trial, const Profile *profile, Feeds *feeds) {
    const Case *test_case = trial->test_case;
    if (!first_run_feeds(trial->arena, &test_case->model, test_case->sets.items->inputs, feeds))
        return false;
    const Evaluation *evaluation =
        evaluate_any(trial->arena, profile, &test_case->model, *feeds, false);
    return evaluation->status == NODE_DONE && !evaluation->flawed && !evaluation->excuse;
}

bool trial_ask(Trial *trial, Setting setting, Reply *reply, Error *error) {
    FOR_EACH (answer, trial->answers) {
        if (answer->setting.target != setting.target || answer->setting.level != setting.level ||
            setting.disabled.count)
            continue;
        *reply = answer->reply;
        LIST_ERASE(trial->answers, (size_t)(answer - trial->answers.items));
        return true;
    }
    const Case *test_case = trial->test_case;
    bool crashed = false;
    if (test_case->earlier.count && !serve_earlier(trial, setting, reply, &crashed, error))
        return false;
    if (crashed)
        return true;
    Request request = trial_request(trial, setting);
    request.wants_fired = trial->wants_fired;
    request.wants_edges = trial->wants_edges;
    request.wants_blocks = trial->wants_blocks;
    Feeds first;
    bool primed = has_first_run(trial, setting.target->profile, &first);
    if (primed)
        LIST_PUSH(trial->arena, request.runs, first);
    // The last run repeats the first that is judged.
    for (size_t set = 0; set < test_case->sets.count + !trial->once; set++)
        LIST_PUSH(trial->arena, request.runs,
                  test_case->sets.items[set < test_case->sets.count ? set : 0].inputs);
    if (!target_run(setting.target, trial->arena, &request, reply, error))
        return false;
    if (primed && reply->runs.count)
        LIST_ERASE(reply->runs, 0);
    return true;
}

static void judge_set(Trial *trial, Outcome *outcome) {
    const Profile *profile = outcome->setting.target->profile;
    size_t set = outcome->set;
    const Model *model = &trial->test_case->model;
    const Evaluation *evaluation =
        verdict_needs_oracle(&outcome->reply, set) ? trial_evaluation(trial, profile, set) : NULL;
    verdict_on_run(trial->arena, evaluation, outcome);
    if (!evaluation || outcome->reply.status != STATUS_OK)
        return;
    NarrowNoise *narrow = trial_narrow_noise(trial, outcome->setting.target, set);
    if (narrow) {
        verdict_on_narrowed(trial->arena, &model->graph, evaluation, narrow, outcome);
    } else if (!verdict_fails(outcome->verdict) &&
               reply_run(&outcome->reply, set).status == STATUS_OK) {
        trial_tell_stage(trial, "measuring the noise");
        verdict_on_noise(trial_noise(trial, profile, set), outcome);
    }
    verdict_on_declarations(trial->arena, model, evaluation, outcome);
}

static bool run_alone(Trial *trial, Setting setting, Outcome *worst, Error *error);

// An error passes only if the runtime can know of an excuse, and the rest of the model is right.
static bool confirm_excuse(Trial *trial, Outcome *outcome, Error *error) {
    Arena *arena = trial->arena;
    const Profile *profile = outcome->setting.target->profile;
    if (outcome->reply.status &&
        excuses_rest_on_feeds(arena, profile, trial->test_case, outcome->set)) {
        outcome->rule = NULL;
        verdict_on_error(outcome, outcome->message);
        return true;
    }
    // One node's error may also come before another's crash, so each then has a turn alone.
    Names excused = {0};
    for (size_t turn = 0; !trial->is_part && turn <= LESSER(excused.count, MOST_TURNS); turn++) {
        Case *rest = NEW(arena, Case);
        if (!case_without_excused(arena, profile, trial->test_case, outcome->set,
                                  turn ? excused.items[turn - 1] : NULL, rest, &excused))
            continue;
        Trial part = {.arena = arena, .test_case = rest, .is_part = true};
        Outcome found;
        if (!run_alone(&part, outcome->setting, &found, error))
            return false;
        if (!verdict_fails(found.verdict))
            continue;
        found.part = rest;
        found.set = outcome->set;
        found.reply = found.reply.status ? found.reply : outcome->reply;
        *outcome = found;
        break;
    }
    return true;
}

static bool leans_on_excuse(Trial *trial, const Outcome *outcome) {
    const Reply *reply = &outcome->reply;
    size_t sets = trial->test_case->sets.count;
    bool fails_again = !outcome->set && reply->runs.count > sets && reply->runs.items[sets].status;
    if (verdict_fails(outcome->verdict) || outcome->verdict == VERDICT_UNSUPPORTED ||
        (reply_run(reply, outcome->set).status != STATUS_ERROR && !fails_again))
        return false;
    return trial_evaluation(trial, outcome->setting.target->profile, outcome->set)->status ==
           NODE_DONE;
}

static bool run_alone(Trial *trial, Setting setting, Outcome *worst, Error *error) {
    size_t sets = trial->test_case->sets.count;
    *worst = (Outcome){setting};
    if (!trial_ask(trial, setting, &worst->reply, error))
        return false;
    bool blurred = false, plain = false;
    for (size_t set = 0; set < sets; set++) {
        Outcome outcome = {setting, .set = set, .reply = worst->reply};
        judge_set(trial, &outcome);
        if (leans_on_excuse(trial, &outcome) && !confirm_excuse(trial, &outcome, error))
            return false;
        blurred |= outcome.blurred;
        plain |= outcome.plain;
        if (!set || outcome.verdict > worst->verdict)
            *worst = outcome;
    }
    worst->blurred = blurred;
    // The oracle may have been cut short.
    if ((plain || blurred) && interrupted())
        return FAIL(error, "interrupted");
    Run first = reply_run(&worst->reply, 0);
    if (worst->verdict != VERDICT_BUG && first.status == STATUS_OK &&
        worst->reply.runs.count > sets)
        verdict_on_repeat(trial_evaluation(trial, setting.target->profile, 0), first,
                          reply_run(&worst->reply, sets), worst);
    return true;
}

// Even at LEVEL_NONE a runtime may drop a node that it would decline, such as a needless Cast.
static bool declines_as_written(Trial *trial, const Outcome *refusal, bool *declines,
                                Error *error) {
    Arena *arena = trial->arena;
    Model model = trial->test_case->model;
    graph_return_all(arena, &model.graph);
    Request request = target_request(refusal->setting.target, arena, &model);
    request.hasty = refusal->setting.hasty;
    LIST_PUSH(arena, request.runs, trial->test_case->sets.items[refusal->set].inputs);
    Reply reply;
    if (!target_run(refusal->setting.target, arena, &request, &reply, error))
        return false;
    Run run = reply_run(&reply, 0);
    *declines = run.status == STATUS_UNSUPPORTED && run.message && refusal->message &&
                string_equal(title_of(arena, run.message), title_of(arena, refusal->message));
    return true;
}

// `unoptimized` is the outcome at LEVEL_NONE, if that is known already.
static bool run_setting(Trial *trial, Setting setting, const Outcome *unoptimized, Outcome *outcome,
                        Error *error) {
    if (!run_alone(trial, setting, outcome, error))
        return false;
    if (outcome->verdict != VERDICT_UNSUPPORTED || setting.level == LEVEL_NONE ||
        setting.target->capabilities->one_level)
        return true;
    Outcome plain;
    if (!unoptimized &&
        !run_alone(trial, (Setting){setting.target, LEVEL_NONE, .hasty = setting.hasty}, &plain,
                   error))
        return false;
    if (reply_run(unoptimized ? &unoptimized->reply : &plain.reply, outcome->set).status !=
        STATUS_OK)
        return true;
    bool declines = false;
    if (!declines_as_written(trial, outcome, &declines, error))
        return false;
    // To decline only what its own optimizer made is no deliberate limit.
    if (!declines)
        verdict_on_error(outcome, outcome->message);
    return true;
}

bool trial_run(Trial *trial, Setting setting, Outcome *outcome, Error *error) {
    return run_setting(trial, setting, NULL, outcome, error);
}

void trial_compare(Trial *trial, Outcome *outcome, const Outcome *other) {
    if (outcome->verdict == VERDICT_UNSUPPORTED || other->verdict == VERDICT_BUG)
        return;
    for (size_t set = 0; set < trial->test_case->sets.count && !verdict_fails(outcome->verdict);
         set++)
        verdict_on_pair(trial_evaluation(trial, outcome->setting.target->profile, set), set, other,
                        outcome);
}

// Otherwise its reply waits for its turn, after the lower levels.
static bool passes_first(Trial *trial, Setting setting, Outcome *outcome, bool *passes,
                         Error *error) {
    Answer answer = {setting};
    if (!trial_ask(trial, setting, &answer.reply, error))
        return false;
    LIST_PUSH(trial->arena, trial->answers, answer);
    *passes = false;
    if (answer.reply.status)
        return true;
    if (!run_alone(trial, setting, outcome, error))
        return false;
    *passes = outcome->verdict == VERDICT_PASS && !outcome->blurred && !outcome->plain;
    if (!*passes)
        LIST_PUSH(trial->arena, trial->answers, answer);
    return true;
}

bool trial_run_all(Trial *trial, Targets targets, bool hasty, Outcomes *outcomes, Error *error) {
    *outcomes = (Outcomes){0};
    FOR_EACH (target, targets) {
        size_t last = target->level_count - 1;
        Outcome outcome;
        bool spared = false;
        if (trial->sparing && last &&
            !passes_first(trial, (Setting){target, target->levels[last], .hasty = hasty}, &outcome,
                          &spared, error))
            return false;
        // A difference from another backend must be told at the lowest level that has it.
        for (size_t i = 0; spared && i < outcomes->count; i++) {
            trial_compare(trial, &outcome, &outcomes->items[i]);
            spared = outcome.verdict == VERDICT_PASS;
        }
        for (size_t i = spared ? last : 0; i <= last; i++) {
            if (!spared &&
                !run_setting(trial, (Setting){target, target->levels[i], .hasty = hasty},
                             i ? &outcomes->items[outcomes->count - 1] : NULL, &outcome, error))
                return false;
            FOR_EACH (earlier, *outcomes)
                trial_compare(trial, &outcome, earlier);
            LIST_PUSH(trial->arena, *outcomes, outcome);
        }
    }
    return true;
}

const Outcome *outcomes_worst(Outcomes outcomes, const Target *target) {
    const Outcome *worst = NULL;
    FOR_EACH (outcome, outcomes)
        if ((!target || outcome->setting.target == target) &&
            (!worst || outcome->verdict > worst->verdict))
            worst = outcome;
    return worst;
}

const char *outcome_output_name(const Case *test_case, const Outcome *outcome) {
    const Case *judged = outcome->part ? outcome->part : test_case;
    return judged->model.graph.outputs.items[outcome->output].name;
}

const char *outcome_summary(Arena *arena, const Case *test_case, const Outcome *outcome) {
    const Mismatch *mismatch = &outcome->mismatch;
    if (!mismatch->symptom)
        return text_on_one_line(arena, outcome->message ? outcome->message : "");
    const char *name = text_printable(arena, outcome_output_name(test_case, outcome));
    const Value *expected = mismatch->expected;
    if (mismatch->symptom != SYMPTOM_WRONG_VALUE) {
        Value nominal = expected ? *expected : allowed_nominal(arena, mismatch->allowed);
        if (mismatch->actual->kind == VALUE_OPTIONAL && !mismatch->actual->items.count &&
            nominal.kind != VALUE_OPTIONAL)
            return arena_format(arena, "'%s'" NO_VALUE_WORDS, name);
        return arena_format(arena, "'%s' is %s, not %s", name,
                            describe_type_of(arena, mismatch->actual),
                            describe_type_of(arena, &nominal));
    }
    const Tensor *actual = mismatch->actual->tensor;
    size_t first = mismatch->wrong[0];
    return arena_format(
        arena, "%s%s is %s, not %s (%zu of %zu elements)", name,
        describe_place(arena, reply_run(&outcome->reply, outcome->set).outputs, actual, first),
        describe_element(arena, actual, first),
        expected ? describe_element(arena, expected->tensor, first)
                 : describe_cell(arena, actual->type, allowed_get(mismatch->allowed, first)),
        mismatch->wrong_count, actual->count);
}
