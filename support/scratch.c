#include "support/scratch.h"

#include "support/checked.h"
#include "support/files.h"

#include <fcntl.h>
#include <glib.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A folder is locked only a moment after it is made.
enum { YOUNG_SECONDS = 60 };

struct Scratch {
    Arena *arena;
    const char *path;
    int lock; // held for as long as the owner lives
    char **environment;
    bool noted;
    Names kept;
};

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// What cannot be removed now is left for a later process.
static void discard(const char *path) {
    Error error;
    if (!path_remove(path, &error))
        return;
}

static void remove_orphans(const char *parent, const char *prefix) {
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int folder = open_folder(path);
        struct stat facts;
        if (folder < 0)
            continue;
        if (fstat(folder, &facts) == 0 && facts.st_uid == getuid() &&
            facts.st_mtime + YOUNG_SECONDS < time(NULL) && flock(folder, LOCK_EX | LOCK_NB) == 0)
            discard(path);
        close(folder);
    }
}

Scratch *scratch_create(void) {
    static atomic_flag swept = ATOMIC_FLAG_INIT;
    Arena *arena = arena_create(UNLIMITED);
    // On a shared disk, the locks of another machine may not show.
    const char *prefix =
                   arena_format(arena, "harness-scratch-%08x-", g_str_hash(g_get_host_name())),
               *parent = arena_adopt(arena, g_canonicalize_filename(g_get_tmp_dir(), NULL));
    if (!atomic_flag_test_and_set(&swept))
        remove_orphans(parent, prefix);
    char *path = path_join(arena, parent, arena_format(arena, "%sXXXXXX", prefix));
    if (!g_mkdtemp(path)) {
        arena_destroy(arena);
        return NULL;
    }
    Scratch scratch = {arena, path, open_folder(path),
                       g_environ_setenv(g_get_environ(), "TMPDIR", path, true)};
    if (scratch.lock >= 0)
        flock(scratch.lock, LOCK_SH | LOCK_NB);
    return CLONE(arena, &scratch);
}

void scratch_destroy(Scratch *scratch) {
    if (!scratch)
        return;
    discard(scratch->path);
    if (scratch->lock >= 0)
        close(scratch->lock);
    g_strfreev(scratch->environment);
    arena_destroy(scratch->arena);
}

char **scratch_environment(const Scratch *scratch) {
    return scratch ? scratch->environment : environ;
}

void scratch_tidy(Scratch *scratch) {
    if (!scratch)
        return;
    ArenaMark mark = arena_mark(scratch->arena);
    Names entries;
    Error error;
    if (!folder_list(scratch->arena, scratch->path, &entries, &error))
        entries = (Names){0};
    if (!scratch->noted) {
        scratch->noted = true;
        scratch->kept = entries;
        return;
    }
    FOR_EACH (entry, entries)
        if (!names_contain(scratch->kept, *entry))
            discard(*entry);
    arena_rewind(scratch->arena, mark);
}
