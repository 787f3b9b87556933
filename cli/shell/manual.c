#include "cli/command.h"

static void print_line(FILE *page, const char *text) {
    fputs("\\&", page);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '\n' ? "\n\\&"
                                             : NULL;
        if (escape)
            fputs(escape, page);
        else
            fputc(*text, page);
    }
    fputc('\n', page);
}

static void print_command(Arena *arena, FILE *page, const Command *command) {
    fprintf(page, ".SS harness %s %s\n", command->name, command->operands);
    print_line(page, arena_format(arena, "%s.\n%s", command->summary, command->details));
    Flags flags = command_flags(arena, command);
    FOR_EACH (each, flags) {
        const Flag *flag = *each;
        fputs(".TP\n.B\n", page);
        print_line(page,
                   arena_format(arena, "%s--%s %s",
                                flag->letter ? arena_format(arena, "-%c, ", flag->letter) : "",
                                flag->name, flag->value ? flag->value : ""));
        print_line(page, flag->help);
    }
    fputs(".PP\n.EX\n", page);
    print_line(page, command->example);
    fputs(".EE\n", page);
}

static ExitStatus run_manual(Invocation *invocation) {
    FILE *page = invocation->text;
    fputs(".TH HARNESS 1 \"\" \"harness " HARNESS_VERSION "\"\n"
          ".SH NAME\nharness \\- find, shrink and track bugs in ONNX runtimes\n"
          ".SH SYNOPSIS\n.B harness\n.I COMMAND\n.RI [ ARGUMENTS ]\n"
          ".SH COMMANDS\n",
          page);
    for (const Command *const *command = COMMANDS; *command; command++)
        print_command(invocation->arena, page, *command);
    fputs(".SH EXIT STATUS\n"
          ".TP\n.B 0\nNothing is wrong, or the backend declines the model.\n"
          ".TP\n.B 1\nA bug, a divergence or a failed case.\n"
          ".TP\n.B 2\nBad arguments, an unusable file, or a run that tested nothing.\n"
          ".SH FILES\n.TP\n.I $XDG_CACHE_HOME/harness\nThe runtimes that were fetched.\n",
          page);
    return EXIT_CLEAN;
}

const Command MANUAL_COMMAND = {
    "manual",
    "",
    "Print the man page",
    "To read it where it is not installed: harness manual | man -l -",
    "harness manual",
    NULL,
    run_manual,
};
