#include "reports/dashboard.h"
#include "model/describe.h"
#include "model/onnx_file.h"
#include "reports/finding_json.h"
#include "reports/summary.h"
#include "support/backtrace.h"
#include "support/checked.h"
#include "support/output_folder.h"
#include "support/text.h"
#include "triage/headline.h"
#include "triage/title.h"

#include <string.h>

extern const EmbeddedFile SITE_FILES[];

enum { FINDINGS_PER_FILE = 50, DRAWN_NODES = 60, GRAPH_LINES = 40 };

static json_t *printable_names(Arena *arena, Names names) {
    json_t *list = json_array();
    FOR_EACH (name, names)
        if (**name)
            json_array_append_new(list, json_text(text_printable(arena, *name)));
    return list;
}

static json_t *graph_json(Arena *arena, const Graph *graph, Feeds feeds) {
    if (!graph)
        return json_null();
    json_t *nodes = json_array();
    Names constants = {0}, outputs = {0};
    for (size_t i = 0; i < LESSER(graph->nodes.count, DRAWN_NODES); i++) {
        const Node *node = &graph->nodes.items[i];
        if (node_is(node, "Constant"))
            LIST_PUSH(arena, constants, node_output(node, 0));
        else
            json_array_append_new(
                nodes, json_pack("{so so so so}", "op", json_text(text_printable(arena, node->op)),
                                 "text", json_text(describe_node(arena, node)), "inputs",
                                 printable_names(arena, node_reads(arena, node)), "outputs",
                                 printable_names(arena, node->outputs)));
    }
    FOR_EACH (initializer, graph->initializers)
        LIST_PUSH(arena, constants, initializer->name);
    FOR_EACH (output, graph->outputs)
        LIST_PUSH(arena, outputs, output->name);
    return json_pack("{so so so so}", "nodes", nodes, "constants",
                     printable_names(arena, constants), "outputs", printable_names(arena, outputs),
                     "lines", json_texts(describe_graph(arena, graph, feeds, GRAPH_LINES)));
}

// For each build, the stretches of time with one result.
static json_t *history_json(Arena *arena, Checks checks) {
    json_t *list = json_array();
    NameMap latest = {.arena = arena};
    FOR_EACH (check, checks) {
        json_t *row = name_map_get(&latest, check->build);
        const char *result = check_result_name(check->result);
        if (!row || !string_equal(json_string_value(json_object_get(row, "result")), result)) {
            row = json_pack("{so ss so}", "build", json_text(check->build), "result", result,
                            "from", json_text(check->run->started));
            json_array_append_new(list, row);
            name_map_set(&latest, check->build, row);
        }
        json_object_set_new(row, "to", json_text(check->run->started));
    }
    return list;
}

static json_t *details_json(Arena *arena, const Finding *finding, Reporter *reporter,
                            void *context) {
    const Failure *failure = finding_top(finding);
    const Evidence *evidence = &failure->evidence;
    json_t *details = finding_json(arena, finding);
    json_object_update_new(
        details,
        json_pack("{so so so so so so so so sf so so so}", "summary",
                  json_text(text_without_paths(arena, evidence->summary)), "rule",
                  json_text(evidence->rule), "advice", json_text(evidence->advice), "node",
                  json_text(evidence->node), "log",
                  json_text(text_without_paths(arena, evidence->log)), "other",
                  json_text(evidence->other_spec), "levels", json_texts(evidence->level_results),
                  "elements", json_texts(evidence->elements), "rate", evidence->rate, "history",
                  history_json(arena, finding->checks), "before",
                  graph_json(arena, model_peek(arena, evidence->before), (Feeds){0}), "after",
                  graph_json(arena, model_peek(arena, evidence->after), (Feeds){0})));
    json_object_set_new(details, "at_fault", json_text(evidence->at_fault));
    BugReport report;
    if (reporter(context, arena, finding, &report))
        json_object_update_new(details,
                               json_pack("{so so so so}", "graph",
                                         graph_json(arena, &report.test_case->model.graph,
                                                    report.test_case->sets.items->inputs),
                                         "model", json_base64(failure->model), "script",
                                         json_text(bug_report_script(arena, &report)), "report",
                                         json_text(bug_report_markdown(arena, &report))));
    return details;
}

// A script, since a page that is opened as a file may not fetch JSON.
static bool write_data(Arena *arena, OutputFolder *folder, const char *name, const char *function,
                       json_t *value, Error *error) {
    Buffer script = {.arena = arena};
    const char *text = json_finish(arena, value);
    buffer_format(&script, "%s(", function);
    buffer_append(&script, text, strlen(text));
    buffer_format(&script, ");\n");
    return output_put(folder, name, buffer_bytes(&script), error);
}

static const char *details_name(Arena *arena, size_t finding) {
    return arena_format(arena, "details/%zu.js", finding / FINDINGS_PER_FILE);
}

static bool write_details(Arena *arena, Findings findings, Reporter *reporter, void *context,
                          OutputFolder *folder, Error *error) {
    bool written = true;
    for (size_t from = 0; written && from < findings.count; from += FINDINGS_PER_FILE) {
        ArenaMark mark = arena_mark(arena);
        json_t *list = json_array();
        for (size_t i = from; i < LESSER(from + FINDINGS_PER_FILE, findings.count); i++)
            json_array_append_new(list, details_json(arena, &findings.items[i], reporter, context));
        written =
            write_data(arena, folder, details_name(arena, from), "receiveDetails", list, error);
        arena_rewind(arena, mark);
    }
    return written;
}

static json_t *row_json(Arena *arena, const Finding *finding, size_t index) {
    const Failure *top = finding_top(finding);
    json_t *row = json_pack(
        "{so ss ss so ss so so so so sI sI sb sI}", "id", json_text(finding->id), "state",
        STATE_NAMES[finding->standing.state], "verdict", verdict_name(top->verdict), "backend",
        json_text(top->backend), "symptom", symptom_name(top->symptom), "place",
        json_text(failure_place(arena, top)), "words",
        json_text(message_gist(arena, top->message ? top->message : "")), "ops",
        json_text(names_join(arena, top->ops, " ")), "aliases", json_texts(finding->aliases),
        "hits", (json_int_t)finding->hits, "since", (json_int_t)finding->standing.since,
        "suppressed", finding->marks[MARK_SUPPRESSED] != NULL, "file",
        (json_int_t)(index / FINDINGS_PER_FILE));
    json_object_update_new(row, diagnosis_json(arena, top));
    return row;
}

static json_t *nights_json(Arena *arena, const Archive *archive) {
    struct Night {
        const RunRecord *first;
        double cases, cpu_seconds;
        json_int_t failing, fresh, blocks;
        Names builds, processors;
    } *nights = NEW_ARRAY(arena, struct Night, archive->nights + 1);
    FOR_EACH (run, archive->runs) {
        struct Night *night = &nights[run->night];
        night->first = night->first ? night->first : run;
        night->cases += (double)run->cases;
        night->cpu_seconds += run->cpu_seconds;
        night->blocks = GREATER(night->blocks, (json_int_t)run->blocks);
        names_add_once(arena, &night->builds, run->builds);
        if (*run->processor)
            names_add_once(arena, &night->processors, run->processor);
    }
    FOR_EACH (finding, archive->findings) {
        size_t counted = 0;
        FOR_EACH (check, finding->checks) {
            if (check->result != CHECK_FAILS || check->run->night <= counted)
                continue;
            nights[check->run->night].failing++;
            nights[check->run->night].fresh += !counted;
            counted = check->run->night;
        }
    }
    json_t *list = json_array();
    for (const struct Night *night = nights + 1; night <= nights + archive->nights; night++)
        json_array_append_new(list,
                              json_pack("{sI so so so sf sf sI sI}", "blocks", night->blocks,
                                        "started", json_text(night->first->started), "processors",
                                        json_text(names_join(arena, night->processors, "; ")),
                                        "builds", json_text(names_join(arena, night->builds, ", ")),
                                        "cases", night->cases, "cpu_seconds", night->cpu_seconds,
                                        "failing", night->failing, "fresh", night->fresh));
    return list;
}

// The suite's name comes before the matrix, which is too large to parse for every run.
static const char *what_was_tested(Arena *arena, const RunRecord *run) {
    const char *matrix = strstr(run->details, "\"matrix\":");
    return arena_format(arena, "%s %.*s", run->builds, matrix ? (int)(matrix - run->details) : 0,
                        run->details);
}

// The coverage of each run of the last night that fuzzed, and the last conformance run of each
// build on each suite.
static void add_run_details(Arena *arena, const Archive *archive, json_t *data) {
    json_t *coverage = json_array(), *conformance = json_array();
    Names conformed = {0};
    size_t night = 0;
    for (size_t i = archive->runs.count; i-- > 0;) {
        const RunRecord *run = &archive->runs.items[i];
        const char *tested =
            string_equal(run->kind, "conform") ? what_was_tested(arena, run) : NULL;
        bool covers = string_equal(run->kind, "fuzz") && (!night || run->night == night),
             conforms = tested && !names_contain(conformed, tested);
        json_t *details = covers || conforms ? json_loads(run->details, 0, NULL) : NULL;
        if (!json_object_get(details, covers ? "operators" : "matrix")) {
            json_decref(details);
            continue;
        }
        json_object_del(details, "unfinished");
        json_object_update_new(details, json_pack("{so so}", "builds", json_text(run->builds),
                                                  "started", json_text(run->started)));
        json_array_append_new(covers ? coverage : conformance, details);
        night = covers ? run->night : night;
        if (conforms)
            LIST_PUSH(arena, conformed, tested);
    }
    json_object_update_new(data,
                           json_pack("{so so}", "coverage", coverage, "conformance", conformance));
}

// Nothing is written unless all can be.
static bool claim_files(OutputFolder *folder, size_t findings, Error *error) {
    Arena *arena = folder->arena;
    Names names = names_split(arena, "data.js summary.md junit.xml", " ");
    for (const EmbeddedFile *file = SITE_FILES; file->name; file++)
        LIST_PUSH(arena, names, file->name);
    for (size_t from = 0; from < findings; from += FINDINGS_PER_FILE)
        LIST_PUSH(arena, names, details_name(arena, from));
    // The first release kept no list.
    bool older = file_holds(path_join(arena, folder->path, "index.html"), "<title>harness</title>");
    FOR_EACH (name, names) {
        if (older)
            output_adopt(folder, *name);
        if (!output_check(folder, *name, error))
            return false;
    }
    return true;
}

static json_t *data_json(Arena *arena, const Archive *archive) {
    json_t *rows = json_array(), *corpus = json_array();
    FOR_EACH (finding, archive->findings)
        json_array_append_new(
            rows, row_json(arena, finding, (size_t)(finding - archive->findings.items)));
    FOR_EACH (each, archive->corpus_cases)
        json_array_append_new(corpus, json_pack("{so ss}", "name",
                                                json_text(each->id + strlen(CORPUS_PREFIX)),
                                                "state", STATE_NAMES[each->standing.state]));
    json_t *data = json_pack("{so so so}", "findings", rows, "corpus", corpus, "nights",
                             nights_json(arena, archive));
    add_run_details(arena, archive, data);
    return data;
}

bool dashboard_write(Arena *arena, const Archive *archive, Reporter *reporter, void *context,
                     const char *path, Error *error) {
    OutputFolder folder = output_open(arena_create(UNLIMITED), path);
    bool written = claim_files(&folder, archive->findings.count, error);
    for (const EmbeddedFile *file = SITE_FILES; written && file->name; file++)
        written = output_put(&folder, file->name, file->content, error);
    written =
        written && write_details(arena, archive->findings, reporter, context, &folder, error) &&
        write_data(arena, &folder, "data.js", "start", data_json(arena, archive), error) &&
        output_put(&folder, "summary.md", bytes_of_string(summary_markdown(arena, archive)),
                   error) &&
        output_put(&folder, "junit.xml", bytes_of_string(summary_junit(arena, archive)), error) &&
        output_close(&folder, "details/", error);
    arena_destroy(folder.arena);
    return written;
}
