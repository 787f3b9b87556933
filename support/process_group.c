#include "support/process_group.h"

#include <fcntl.h>
#include <glib.h>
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

static size_t bytes_of(int pid, bool shares) {
    static const char LABEL[] = "\nPss:";
    g_autofree char *path = g_strdup_printf("/proc/%d/smaps_rollup", pid);
    g_autofree char *text = NULL;
    if (shares && g_file_get_contents(path, &text, NULL, NULL) && strstr(text, LABEL))
        return g_ascii_strtoull(strstr(text, LABEL) + strlen(LABEL), NULL, 10) << 10;
    int file = process_memory_file(pid);
    size_t bytes = process_resident_bytes(file);
    if (file >= 0)
        close(file);
    return bytes;
}

static GroupSize measure(int group, int except, bool shares) {
    GroupSize size = {0};
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name = NULL; processes && (name = g_dir_read_name(processes));) {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && pid != except && getpgid(pid) == group)
            size = (GroupSize){size.members + 1, size.bytes + bytes_of(pid, shares)};
    }
    return size;
}

GroupSize process_group_size(int group, int except, size_t exact_above) {
    GroupSize size = measure(group, except, false);
    return size.members > 1 && size.bytes > exact_above ? measure(group, except, true) : size;
}
