#include "triage/suppression.h"
#include "model/graph.h"
#include "support/checked.h"

#include <fnmatch.h>
#include <glib.h>

bool suppressions_read(Arena *arena, const Yaml *list, Suppressions *suppressions, Error *error) {
    if (list->kind != YAML_LIST) {
        error_set(error, "expected a list, in which each entry starts with '- '");
        return FAIL_AT(list, error);
    }
    FOR_EACH (entry, list->children) {
        if (!yaml_expect_keys(arena, entry, "reason id backend verdict symptom culprit title op",
                              error))
            return false;
        FOR_EACH (field, entry->children)
            if (!yaml_expect_text(field, error))
                return false;
        if (!yaml_find(entry, "reason") || entry->children.count < 2) {
            error_set(error, "a suppression needs a 'reason', and something to match, such as 'id' "
                             "or 'culprit'");
            return FAIL_AT(entry, error);
        }
        LIST_PUSH(arena, *suppressions, entry);
    }
    return true;
}

static bool field_matches(const Yaml *field, const Finding *finding) {
    const Sighting *sighting = finding_smallest(finding);
    const Property fields[] = {{"backend", sighting->backend},
                               {"verdict", sighting->verdict},
                               {"symptom", sighting->symptom},
                               {"culprit", sighting->culprit},
                               {"title", sighting->title}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (string_equal(field->key, fields[i].key))
            return fields[i].value && (string_equal(field->text, fields[i].value) ||
                                       fnmatch(field->text, fields[i].value, 0) == 0);
    FOR_EACH (op, sighting->ops)
        if (string_equal(field->key, "op") && fnmatch(field->text, *op, 0) == 0)
            return true;
    return string_equal(field->key, "reason") ||
           (string_equal(field->key, "id") && g_str_has_prefix(finding->id, field->text));
}

static const char *reason_for(Suppressions suppressions, const Finding *finding) {
    FOR_EACH (entry, suppressions) {
        bool matches = true;
        FOR_EACH (field, (*entry)->children)
            matches = matches && field_matches(field, finding);
        if (matches)
            return yaml_find(*entry, "reason")->text;
    }
    return NULL;
}

bool suppressions_apply(Suppressions suppressions, Store *store, Findings findings, Error *error) {
    FOR_EACH (finding, findings) {
        const char *reason = reason_for(suppressions, finding);
        if (!string_equal(reason, finding->marks[MARK_SUPPRESSED]) &&
            !store_mark(store, finding->id,
                        (const char *[MARK_COUNT]){[MARK_SUPPRESSED] = reason ? reason : ""},
                        error))
            return false;
        finding->marks[MARK_SUPPRESSED] = reason;
    }
    return true;
}
