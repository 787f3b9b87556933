#include "oracle/bulk/panels.h"

#include <cblas.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { LEAST_LINES = 64, MOST_LINES = 1024 };

size_t panel_lines(size_t lines, size_t depth, size_t numbers) {
    size_t fitting = GREATER(numbers / depth, depth > PANEL ? 1 : LEAST_LINES);
    return LESSER(lines, LESSER(fitting, MOST_LINES));
}

// OpenBLAS tries for ever to get its buffer, so it takes that while there is room.
static bool blas_is_ready(Call *call) {
    enum { BUFFER_BYTES = 192 << 20, SIDE = 256 };
    static atomic_bool ready;
    void *room = ready ? MAP_FAILED
                       : mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return ready;
    munmap(room, BUFFER_BYTES);
    double *zeros = SCRATCH(call, double, (size_t)2 * SIDE * SIDE);
    Panel panel = {.numbers = zeros, .lines = SIDE, .depth = SIDE};
    panels_multiply(&panel, &panel, zeros + (size_t)SIDE * SIDE);
    ready = true;
    return true;
}

Panel call_panel(Call *call, size_t lines, size_t depth, bool by_line) {
    if (!blas_is_ready(call))
        call_give_up(call, "the oracle ran out of memory");
    if (depth > INT32_MAX)
        call_give_up(call, "a sum is too long for the oracle");
    return (Panel){.numbers = SCRATCH(call, double, lines *depth),
                   .lengths = SCRATCH(call, double, lines),
                   .lines = lines,
                   .depth = depth,
                   .by_line = by_line};
}

void panel_load(Panel *panel, const Tensor *tensor, size_t start, size_t stride) {
    size_t runs = panel->by_line ? panel->lines : panel->depth;
    size_t length = panel->by_line ? panel->depth : panel->lines;
    for (size_t i = 0; i < runs; i++)
        numbers_load(tensor, start + i * stride, length, panel->numbers + i * length);
}

VECTORIZED static void add_squares(size_t count, const double *numbers, double *restrict sums) {
    for (size_t i = 0; i < count; i++)
        sums[i] += numbers[i] * numbers[i];
}

void panel_measure(Panel *panel) {
    for (size_t i = 0; i < panel->lines; i++) {
        const double *line = panel->numbers + i * panel->depth;
        panel->lengths[i] = panel->by_line ? cblas_ddot((int)panel->depth, line, 1, line, 1) : 0;
    }
    for (size_t k = 0; !panel->by_line && k < panel->depth; k++)
        add_squares(panel->lines, panel->numbers + k * panel->lines, panel->lengths);
    for (size_t i = 0; i < panel->lines; i++)
        panel->lengths[i] = sqrt(panel->lengths[i]);
}

void panels_multiply(const Panel *left, const Panel *right, double *results) {
    // The builds of OpenBLAS without threads share one buffer between callers.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int rows = (int)left->lines, columns = (int)right->lines, depth = (int)left->depth;
    pthread_mutex_lock(&lock);
    cblas_dgemm(CblasRowMajor, left->by_line ? CblasNoTrans : CblasTrans,
                right->by_line ? CblasTrans : CblasNoTrans, rows, columns, depth, 1, left->numbers,
                left->by_line ? depth : rows, right->numbers, right->by_line ? depth : columns, 0,
                results, columns);
    pthread_mutex_unlock(&lock);
}

// Each step of a sum rounds at the size of the partial sum, and the errors add up like a random
// walk. Where the terms cancel, that comes to a share of the product of the lines' lengths, which
// bounds their total magnitude. Where they do not, it grows with the root of their number.
VECTORIZED static void finish(double error, double left_length, const Panel *right, double alpha,
                              const double *addends, double *restrict results,
                              double *restrict radii) {
    double drift = careful_roundings(right->depth) / 2, scale = 2 * fabs(alpha) * left_length;
    const double *lengths = right->lengths;
    for (size_t j = 0, count = right->lines; j < count; j++) {
        double sum = alpha * results[j];
        radii[j] = error * (scale * lengths[j] + drift * (fabs(sum) + fabs(addends[j])));
        results[j] = sum + addends[j];
    }
}

void finish_row(ElementType type, double left_length, const Panel *right, double alpha,
                const double *addends, double *results, double *radii) {
    finish(working_error(type), left_length, right, alpha, addends, results, radii);
}
