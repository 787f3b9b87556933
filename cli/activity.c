#include "cli/activity.h"

#include "cli/terminal.h"
#include "support/clock.h"
#include "support/process.h"
#include "support/text.h"

#include <glib.h>
#include <stdarg.h>

enum { TICK_MICROSECONDS = 100000 };

struct Activity {
    Invocation *invocation;
    Watcher watcher;
    bool inputs_generated;
    double start;
    GThread *thread;
    GMutex lock; // guards the rest
    GCond wakeup;
    bool stopping;
    Progress progress;
    char text[200];
};

static void *tick(void *context) {
    Activity *activity = context;
    g_mutex_lock(&activity->lock);
    while (!activity->stopping) {
        g_cond_wait_until(&activity->wakeup, &activity->lock,
                          g_get_monotonic_time() + TICK_MICROSECONDS);
        if (!activity->stopping)
            progress_show(&activity->progress, "%3.0f s  %s", wall_seconds() - activity->start,
                          activity->text);
    }
    progress_clear(&activity->progress);
    g_mutex_unlock(&activity->lock);
    return NULL;
}

bool activity_start(Invocation *invocation, double grace, Activity **started) {
    double seconds = 0;
    *started = NULL;
    if (!flag_duration(invocation, "time", &seconds))
        return false;
    if (seconds > 0)
        interrupt_after(seconds + grace);
    Activity *activity = *started = NEW(invocation->arena, Activity);
    *activity = (Activity){.invocation = invocation,
                           .start = wall_seconds(),
                           .progress = progress_begin(),
                           .text = "reading the model"};
    activity->thread = g_thread_new("activity", tick, activity);
    return true;
}

void activity_stop(Activity *activity) {
    if (!activity || !activity->thread)
        return;
    g_mutex_lock(&activity->lock);
    activity->stopping = true;
    g_cond_signal(&activity->wakeup);
    g_mutex_unlock(&activity->lock);
    g_thread_join(g_steal_pointer(&activity->thread));
}

void activity_set(Activity *activity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_mutex_lock(&activity->lock);
    vsnprintf(activity->text, sizeof activity->text, format, arguments);
    g_mutex_unlock(&activity->lock);
    va_end(arguments);
}

static void note_stage(void *activity, const char *text) { activity_set(activity, "%s", text); }

static void tell_failure(void *context, const Answer *answer) {
    Activity *activity = context;
    Arena *arena = activity->invocation->arena;
    Run run = reply_run(&answer->reply, 0);
    if (activity->inputs_generated && !answer->reply.status)
        return;
    const char *what = run.status != STATUS_ERROR ? "fails"
                       : answer->reply.status     ? "cannot load the model"
                                                  : "cannot run the model";
    g_mutex_lock(&activity->lock);
    progress_clear(&activity->progress);
    fprintf(stderr, "%s at opt=%s %s: %s\n", target_label(arena, answer->setting.target),
            level_name(answer->setting.level), what,
            text_on_one_line(arena, run.message ? run.message : "no message"));
    g_mutex_unlock(&activity->lock);
}

const Watcher *activity_watcher(Activity *activity, bool inputs_generated) {
    activity->inputs_generated = inputs_generated;
    activity->watcher = (Watcher){note_stage, tell_failure, activity};
    return &activity->watcher;
}
