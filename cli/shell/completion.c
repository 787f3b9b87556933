#include "cli/command.h"
#include "support/text.h"

static const char BASH_END[] = "    esac\n"
                               "    case $COMP_CWORD:${COMP_WORDS[COMP_CWORD - 1]}:$word in\n"
                               "    1:*) words='%s' ;;\n"
                               "    *:-b:* | *:--backend:*) words='reference cpu cuda cuda-emu ort "
                               "openvino python worker' ;;\n"
                               "    *:*:-*) ;;\n"
                               "    *) words= ;;\n"
                               "    esac\n"
                               "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
                               "}\n"
                               "complete -o default -F _harness harness\n";

static void print_for_bash(Arena *arena, Buffer *script) {
    Names commands = {0};
    buffer_format(script, "_harness() {\n    local word=${COMP_WORDS[COMP_CWORD]} words=\n"
                          "    case ${COMP_WORDS[1]} in\n");
    for (const Command *const *command = COMMANDS; *command; command++) {
        Flags flags = command_flags(arena, *command);
        LIST_PUSH(arena, commands, (*command)->name);
        buffer_format(script, "    %s) words='", (*command)->name);
        FOR_EACH (flag, flags)
            buffer_format(script, " --%s", (*flag)->name);
        buffer_format(script, "' ;;\n");
    }
    buffer_format(script, BASH_END, names_join(arena, commands, " "));
}

static void print_for_fish(Arena *arena, Buffer *script) {
    for (const Command *const *command = COMMANDS; *command; command++) {
        Flags flags = command_flags(arena, *command);
        buffer_format(script, "complete -c harness -f -n __fish_use_subcommand -a %s -d %s\n",
                      (*command)->name, text_for_shell(arena, (*command)->summary));
        FOR_EACH (flag, flags)
            buffer_format(script,
                          "complete -c harness -n '__fish_seen_subcommand_from %s' -l %s%s -d %s\n",
                          (*command)->name, (*flag)->name, (*flag)->value ? " -r" : "",
                          text_for_shell(arena, (*flag)->help));
    }
}

static ExitStatus run_completion(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *shell = invocation->operands.items[0];
    Names shells = names_split(arena, "bash zsh fish", " ");
    Buffer script = {.arena = arena};
    if (!names_contain(shells, shell) && !fail_unknown(&invocation->error, "shell", shell, shells))
        return EXIT_TROUBLE;
    if (string_equal(shell, "zsh"))
        buffer_format(&script, "autoload -U +X bashcompinit && bashcompinit\n");
    (string_equal(shell, "fish") ? print_for_fish : print_for_bash)(arena, &script);
    fwrite(script.data, 1, script.size, invocation->text);
    return EXIT_CLEAN;
}

const Command COMPLETION_COMMAND = {
    "completion",
    "SHELL",
    "Print the completion script for bash, zsh or fish",
    "Load it from the shell's start-up file, as in: source <(harness completion bash)",
    "harness completion bash",
    NULL,
    run_completion,
};
