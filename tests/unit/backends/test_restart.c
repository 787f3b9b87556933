#include "backends/backend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void a_worker_starts_again_after_a_case_has_spent_its_budget(void **state) {
    (void)state;
    Arena *lasting = arena_create(UNLIMITED), *spent = arena_create(0);
    Spec spec;
    Backend *backend = NULL;
    Reply reply;
    Error error = {0};
    assert_true(spec_parse(lasting, "worker:command=" WORKER, &spec, &error));
    assert_true(
        backend_create(&spec, (Limits){.timeout = 60, .memory = 1 << 30}, &backend, &error));
    backend_restart(backend);
    if (!backend_run(backend, spent, &(Request){.model = bytes_of_string("")}, &reply, &error))
        fail_msg("%s", error.message);
    assert_true(reply.status < STATUS_CRASH);
    backend_destroy(backend);
    arena_destroy(spent);
    arena_destroy(lasting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_starts_again_after_a_case_has_spent_its_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
