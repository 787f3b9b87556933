#include "campaign/unfinished.h"

#include "support/process.h"
#include "support/text.h"

#include <string.h>

json_t *unfinished_json(UnfinishedCases cases) {
    json_t *list = json_array();
    FOR_EACH (each, cases)
        json_array_append_new(list, json_pack("{so so}", "backend", json_text(each->backend),
                                              "model", json_base64(each->model)));
    return list;
}

// `names` gets a name for each, which is the same in every copy of the store.
static UnfinishedCases still_unfinished(Arena *arena, RunRecords runs, Names *names) {
    UnfinishedCases cases = {0};
    NameMap finished = {.arena = arena};
    for (size_t i = runs.count; i-- > 0;) {
        const RunRecord *run = &runs.items[i];
        json_t *details =
                   strstr(run->details, "finished\":[") ? json_loads(run->details, 0, NULL) : NULL,
               *entry = NULL;
        size_t index = 0;
        json_array_foreach(json_object_get(details, "finished"), index,
                           entry) if (json_is_string(entry))
            name_map_add(&finished, arena_string(arena, json_string_value(entry)));
        json_array_foreach(json_object_get(details, "unfinished"), index, entry) {
            const char *name = arena_format(arena, "%s/%zu", run->id, index), *backend = NULL,
                       *model = NULL;
            if (name_map_get(&finished, name) ||
                json_unpack(entry, "{ss ss}", "backend", &backend, "model", &model) != 0)
                continue;
            LIST_PUSH(arena, *names, name);
            LIST_PUSH(arena, cases,
                      (Unfinished){arena_string(arena, backend), bytes_from_base64(arena, model)});
        }
        json_decref(details);
    }
    return cases;
}

bool finish_earlier_failures(Arena *arena, const Settings *settings, Ledger *ledger,
                             RunRecords runs, Names *finished, Error *error) {
    Names names = {0};
    UnfinishedCases cases = still_unfinished(arena, runs, &names);
    if (!cases.count)
        return true;
    Job job;
    bool going = job_open(&job, settings, ledger, NULL, error);
    for (size_t i = 0; going && i < cases.count && !interrupted(); i++) {
        bool ran = false;
        going = job_take_up(&job, cases.items[i], false, &ran, error);
        if (going && ran)
            LIST_PUSH(arena, *finished, names.items[i]);
    }
    job_close(&job);
    return going || interrupted();
}
