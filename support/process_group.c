#include "support/process_group.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

int process_memory_file(int pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

size_t process_resident_bytes(int memory_file) {
    char pages[64] = "";
    const char *second =
        pread(memory_file, pages, sizeof pages - 1, 0) > 0 ? strchr(pages, ' ') : NULL;
    return second ? g_ascii_strtoull(second, NULL, 10) * (size_t)getpagesize() : 0;
}

// The number after a label in one of a process's files, or 0.
static size_t fact_of(int pid, const char *file, const char *label) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

// The group, and what its members have started in groups of their own. Ids rise as processes start.
static GArray *members_of(int group) {
    GArray *members = g_array_new(false, false, sizeof(int));
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name = NULL; processes && (name = g_dir_read_name(processes));) {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        bool belongs = pid > 0 && getpgid(pid) == group;
        int parent = !belongs && pid > group ? (int)fact_of(pid, "status", "\nPPid:") : 0;
        for (size_t i = 0; parent && i < members->len; i++)
            belongs |= g_array_index(members, int, i) == parent;
        if (belongs)
            g_array_append_val(members, pid);
    }
    return members;
}

GroupSize process_group_size(int group, int except, size_t exact_above) {
    g_autoptr(GArray) members = members_of(group);
    GroupSize size = {0};
    for (int exact = 0; exact < 2; exact++) {
        size = (GroupSize){0};
        for (size_t i = 0; i < members->len; i++) {
            int pid = g_array_index(members, int, i);
            size_t kilobytes = exact ? fact_of(pid, "smaps_rollup", "\nPss:") : 0;
            kilobytes = kilobytes ? kilobytes : fact_of(pid, "status", "\nVmRSS:");
            if (pid != except)
                size = (GroupSize){size.members + 1, size.bytes + (kilobytes << 10)};
        }
        if (size.members < 2 || size.bytes <= exact_above)
            break;
    }
    return size;
}

void process_group_kill(int group) {
    g_autoptr(GArray) members = members_of(group);
    kill(-group, SIGKILL);
    for (size_t i = 0; i < members->len; i++)
        kill(g_array_index(members, int, i), SIGKILL);
}
