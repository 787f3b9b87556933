#include "campaign/ledger.h"

#include "model/symptom.h"

#include <pthread.h>

typedef struct {
    const char *id, *clue;
    Names ops, telling;
    int64_t hits, unwritten_hits;
} Entry;

struct Ledger {
    Arena *arena;
    Store *store;
    Announce *announce;
    void *context;
    pthread_mutex_t lock;
    LIST(Entry) entries;
    NameMap seen;
    Tally tally;
};

static Entry *add_entry(Ledger *ledger, const char *id, const char *clue, Names ops) {
    Arena *arena = ledger->arena;
    ops = names_split(arena, names_join(arena, ops, " "), " ");
    LIST_PUSH(arena, ledger->entries,
              (Entry){arena_string(arena, id), arena_string(arena, clue), ops,
                      telling_operators(arena, ops)});
    return &ledger->entries.items[ledger->entries.count - 1];
}

bool ledger_create(Store *store, Announce *announce, void *context, Ledger **created,
                   Error *error) {
    Arena *arena = arena_create(UNLIMITED);
    Ledger *ledger = *created = NEW(arena, Ledger);
    *ledger =
        (Ledger){arena, store, announce, context, PTHREAD_MUTEX_INITIALIZER, .seen.arena = arena};
    Findings findings;
    if (!store_list(store, arena, &findings, error))
        return false;
    FOR_EACH (finding, findings)
        FOR_EACH (variant, finding->variants)
            add_entry(ledger, finding->id, variant->clue, variant->ops);
    return true;
}

void ledger_destroy(Ledger *ledger) {
    if (ledger)
        arena_destroy(ledger->arena);
}

static void count_hit(Ledger *ledger, Entry *entry, bool written) {
    entry->hits++;
    entry->unwritten_hits += !written;
    name_map_add(&ledger->seen, entry->id);
}

static bool holds_all(Names ops, Names wanted) {
    FOR_EACH (op, wanted)
        if (!names_contain(ops, *op))
            return false;
    return true;
}

bool ledger_resembles(Ledger *ledger, const char *clue, Names ops, bool count,
                      Resemblance *resemblance) {
    pthread_mutex_lock(&ledger->lock);
    Entry *closest = NULL;
    FOR_EACH (entry, ledger->entries)
        if (string_equal(entry->clue, clue) && holds_all(ops, entry->telling) &&
            (!closest || entry->telling.count > closest->telling.count))
            closest = entry;
    if (closest && count)
        count_hit(ledger, closest, false);
    if (closest)
        *resemblance = (Resemblance){closest->telling, closest->hits};
    pthread_mutex_unlock(&ledger->lock);
    return closest != NULL;
}

static bool same_names(Names a, Names b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = string_equal(a.items[i], b.items[i]);
    return same;
}

// A variant has an entry for each clue that has led to it.
static Entry *entry_for(Ledger *ledger, const char *id, const Sighting *sighting, bool create) {
    FOR_EACH (entry, ledger->entries) {
        if (!string_equal(entry->id, id) || !same_names(entry->ops, sighting->ops))
            continue;
        if (string_equal(entry->clue, sighting->clue))
            return entry;
        create = true;
    }
    return create ? add_entry(ledger, id, sighting->clue, sighting->ops) : NULL;
}

bool ledger_holds(Ledger *ledger, Arena *arena, const Sighting *sighting) {
    const char *id = finding_id(arena, sighting_signature(arena, sighting));
    pthread_mutex_lock(&ledger->lock);
    Entry *entry = entry_for(ledger, id, sighting, false);
    if (entry)
        count_hit(ledger, entry, false);
    pthread_mutex_unlock(&ledger->lock);
    return entry != NULL;
}

bool ledger_record(Ledger *ledger, Arena *arena, const Sighting *sighting, Error *error) {
    const char *id = finding_id(arena, sighting_signature(arena, sighting));
    bool is_new = false;
    pthread_mutex_lock(&ledger->lock);
    bool recorded = store_record(ledger->store, arena, sighting, &is_new, error);
    if (recorded)
        count_hit(ledger, entry_for(ledger, id, sighting, true), true);
    if (recorded && is_new && !sighting->flaky) {
        ledger->tally.fresh++;
        ledger->tally.fresh_failures +=
            !string_equal(sighting->verdict, verdict_name(VERDICT_PORTABILITY));
        ledger->announce(ledger->context, id, sighting);
    }
    pthread_mutex_unlock(&ledger->lock);
    return recorded;
}

bool ledger_flush(Ledger *ledger, Error *error) {
    Arena *arena = arena_create(UNLIMITED);
    Hits hits = {0};
    pthread_mutex_lock(&ledger->lock);
    FOR_EACH (entry, ledger->entries) {
        if (entry->unwritten_hits)
            LIST_PUSH(arena, hits,
                      (Hit){entry->id, names_join(arena, entry->ops, " "), entry->unwritten_hits});
        entry->unwritten_hits = 0;
    }
    bool written = !hits.count || store_count_hits(ledger->store, hits, error);
    pthread_mutex_unlock(&ledger->lock);
    arena_destroy(arena);
    return written;
}

Tally ledger_tally(Ledger *ledger) {
    pthread_mutex_lock(&ledger->lock);
    Tally tally = ledger->tally;
    tally.seen = ledger->seen.count;
    pthread_mutex_unlock(&ledger->lock);
    return tally;
}

bool ledger_has_seen(Ledger *ledger, const char *id) {
    pthread_mutex_lock(&ledger->lock);
    bool seen = name_map_get(&ledger->seen, id);
    pthread_mutex_unlock(&ledger->lock);
    return seen;
}
