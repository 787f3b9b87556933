#include "cli/command.h"
#include "support/files.h"
#include "support/text.h"

extern const EmbeddedFile CAMPAIGN_TEMPLATE[];

static ExitStatus run_init(Invocation *invocation) {
    const char *path =
        flag_value(invocation, "out") ? flag_value(invocation, "out") : "harness.yaml";
    if (path_exists(path)) {
        error_set(&invocation->error, "%s exists already; give another name with --out", path);
        return EXIT_TROUBLE;
    }
    if (!file_write(path, CAMPAIGN_TEMPLATE->content, &invocation->error))
        return EXIT_TROUBLE;
    fprintf(invocation->text, "Wrote %s. Edit it, and then run: harness fuzz --config %s\n",
            text_printable(invocation->arena, path), text_for_shell(invocation->arena, path));
    answer_set(invocation, "path", json_text(path));
    return EXIT_CLEAN;
}

static const Flag FLAGS[] = {{"out", "FILE", "the file to write (default: harness.yaml)", 'o'},
                             {0}};

const Command INIT_COMMAND = {
    "init",
    "",
    "Write a campaign file to start from",
    "Its comments explain each key. An existing file is never replaced.",
    "harness init --out nightly.yaml",
    FLAGS,
    run_init,
};
