#include "cli/case_operand.h"
#include "cli/explain.h"
#include "cli/export.h"
#include "cli/terminal.h"
#include "corpus/case_folder.h"
#include "diagnosis/check_command.h"
#include "diagnosis/evidence.h"
#include "diagnosis/shrink.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

static void show_progress(void *progress, const Case *best, size_t tries) {
    progress_show(progress, "minimizing: %zu nodes left, %zu candidates tried",
                  best->model.graph.nodes.count, tries);
}

static bool minimize_fault(Invocation *invocation, const Diagnosis *diagnosis, double deadline,
                           const char *folder, Case *small) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Progress progress = progress_begin();
    // At the level where it was seen, the result replays as the original did.
    Fault fault = diagnosis->fault;
    fault.setting.level =
        fault.setting.level == LEVEL_NONE ? LEVEL_NONE : diagnosis->outcome.setting.level;
    Shrinking shrinking = {&fault, true, .deadline = deadline, show_progress, &progress};
    bool shrunk = shrink(arena, diagnosis->trial->test_case, diagnosis->outcome.set, &shrinking,
                         small, error);
    progress_clear(&progress);
    if (!shrunk)
        return false;
    Trial trial = trial_begin(arena, small);
    Sighting sighting = sighting_of(&diagnosis->fault, &trial);
    if (!sighting_add_evidence(&sighting, &diagnosis->fault, &trial, diagnosis->rate, error) &&
        !interrupted())
        return false;
    print_graph(arena, invocation->text, &small->model.graph, small->sets.items->inputs);
    fprintf(invocation->text, "\n%s: %s\n", sighting.symptom,
            sighting.evidence.summary ? sighting.evidence.summary : "interrupted");
    if (sighting.culprit)
        fprintf(invocation->text, "culprit: %s\n", text_printable(arena, sighting.culprit));
    answer_set(invocation, "verdict", json_text(sighting.verdict));
    answer_set(invocation, "symptom", json_text(sighting.symptom));
    answer_set(invocation, "culprit", json_text(sighting.culprit));
    answer_set(invocation, "rate", json_real(diagnosis->rate));
    return export_sighting(arena, &sighting, fault.setting.target->profile, folder, error);
}

static bool minimize_on_backends(Invocation *invocation, const Case *test_case,
                                 const TargetChoice *choice, double deadline, const char *folder,
                                 Case *small, Verdict *verdict) {
    Targets targets;
    Examination examination;
    if (!targets_open(invocation->arena, choice, &targets, &invocation->error))
        return false;
    bool done =
        examine_case(invocation->arena, test_case, targets, &examination, &invocation->error);
    if (done) {
        const Diagnosis *worst = examination.worst;
        *verdict = worst->outcome.verdict;
        if (!verdict_is_finding(*verdict))
            done = FAIL(&invocation->error,
                        "%s: there is nothing to minimize, since its verdict is '%s'",
                        invocation->operands.items[0], verdict_name(*verdict));
        else if (worst->rate == 0)
            done = FAIL(&invocation->error, "%s: it failed once, and never again",
                        invocation->operands.items[0]);
        else
            done = minimize_fault(invocation, worst, deadline, folder, small);
    }
    targets_close(&targets);
    return done;
}

static bool minimize_by_command(Invocation *invocation, const Case *test_case,
                                const TargetChoice *choice, double deadline, const char *folder,
                                Case *small) {
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    Targets targets = {0};
    CheckCommand check = {flag_value(invocation, "check"), choice->limits.timeout};
    if (!profile_load(arena, choice->profile, &check.profile, error) ||
        (choice->specs.count && !targets_open(arena, choice, &targets, error)))
        return false;
    check.observer = targets.items;
    Progress progress = progress_begin();
    bool shrunk = shrink_by_command(arena, test_case, &check,
                                    &(Shrinking){.deadline = deadline, show_progress, &progress},
                                    small, error);
    progress_clear(&progress);
    targets_close(&targets);
    if (shrunk)
        print_graph(arena, invocation->text, &small->model.graph, small->sets.items->inputs);
    return shrunk && case_write(arena, folder, small, error);
}

static ExitStatus run_minimize(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *folder = NULL;
    double seconds = 0, start = wall_seconds();
    Operand operand;
    TargetChoice choice;
    Case small;
    Verdict verdict = VERDICT_BUG;
    if (!flag_required(invocation, "out", &folder) ||
        !flag_duration(invocation, "time", &seconds) ||
        !operand_read(invocation, &operand, &choice) || !folder_make(folder, &invocation->error))
        return EXIT_TROUBLE;
    double deadline = seconds > 0 ? start + seconds : 0;
    if (flag_value(invocation, "check")
            ? !minimize_by_command(invocation, &operand.test_case, &choice, deadline, folder,
                                   &small)
            : !minimize_on_backends(invocation, &operand.test_case, &choice, deadline, folder,
                                    &small, &verdict))
        return EXIT_TROUBLE;
    size_t before = graph_operators(arena, &operand.test_case.model.graph).count,
           after = graph_operators(arena, &small.model.graph).count;
    fprintf(invocation->text, "\nFrom %s to %zu in %.1f s, written to %s\n",
            text_counted(arena, before, "node"), after, wall_seconds() - start,
            text_printable(arena, folder));
    answer_set(invocation, "nodes_before", json_integer((json_int_t)before));
    answer_set(invocation, "nodes_after", json_integer((json_int_t)after));
    return verdict_fails(verdict) ? EXIT_FOUND : EXIT_CLEAN;
}

static const Flag FLAGS[] = {
    {"out", "DIR", "the case folder to write, with repro.py and report.md", 'o'},
    {"time", "TIME", "stop after this long, with the best result so far"},
    {"check", "COMMAND",
     "judge by this command, which fails on the model at {}, instead of a backend"},
    BACKEND_FLAGS,
    CASE_FLAGS,
    {0},
};

const Command MINIMIZE_COMMAND = {
    "minimize",
    "CASE",
    "Shrink a failing model to a few nodes and numbers",
    "Each smaller case must fail in the same way, with the same culprit. Ctrl-C keeps the best so "
    "far.\n"
    "As for replay, the exit status is 1 if the case is a bug or a divergence.",
    "harness minimize crash.onnx -b ort:version=1.25.1 --out small",
    FLAGS,
    run_minimize,
};
