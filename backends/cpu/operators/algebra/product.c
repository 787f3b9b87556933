#include "backends/cpu/operators/algebra/product.h"

// A strip of `a` stays in the first cache, and a block of panels in the second.
enum {
    BLOCK_DEPTH = 256,
    BLOCK_COLUMNS = 224,
    KEPT_DEPTH = 384,
    KEPT_COLUMNS = 96,
    CACHE_LINE = 64
};

typedef struct {
    const Product *product;
    const VectorKernels *vector;
    const Word *panels; // of a fixed `b`, each of the whole depth
    size_t column_blocks, block_columns, row_blocks, block_rows;
} Plan;

typedef struct {
    size_t batch, first_row, end_row, first_column, columns;
} Part;

static size_t parts_of(size_t count, size_t size) { return size ? (count + size - 1) / size : 0; }

ElementType cpu_product_type(ElementType type) {
    if (!type_is_float(type))
        return TYPE_INT64;
    return type == TYPE_FLOAT64 ? TYPE_FLOAT64 : TYPE_FLOAT32;
}

Tensor *cpu_workspace(Job *job, Tensor *y, ElementType type) {
    return y->type == type ? y : job_temporary(job, type, &y->shape);
}

void cpu_deliver(const Tensor *workspace, Tensor *y) {
    if (workspace != y)
        cpu_convert(workspace, y);
}

bool cpu_product_prepare(Job *job, Product *product) {
    return (product->a_starts = job_scratch(job, product->batches, sizeof(size_t))) &&
           (product->b_starts = job_scratch(job, product->batches, sizeof(size_t))) &&
           (product->b_rows = job_scratch(job, product->depth, sizeof(size_t))) &&
           (product->b_columns = job_scratch(job, product->columns, sizeof(size_t)));
}

static int byte_at(const Tensor *tensor, size_t index) {
    return tensor->type == TYPE_INT8 ? ((const int8_t *)tensor->data)[index]
                                     : ((const uint8_t *)tensor->data)[index];
}

Tensor *cpu_pair_up(Job *job, const Tensor *x, const Tensor *zero, Lanes lanes) {
    const Tensor none = {TYPE_UINT8, .count = 1, .data = &(uint8_t){0}};
    zero = zero ? zero : &none;
    if (!cpu_broadcasts_to(&zero->shape, &x->shape)) {
        job_stop(job, STATUS_ERROR, "a zero point has the wrong shape");
        return NULL;
    }
    size_t length = parts_of(lanes.length, 2);
    Tensor *pairs = job_temporary(job, TYPE_INT32, &SHAPE(lanes.outer, length, lanes.inner));
    int16_t *centred = pairs ? job_scratch(job, x->count, sizeof *centred) : NULL;
    if (!centred)
        return NULL;
    WALK(walk, &x->shape, cpu_broadcast_strides(&zero->shape, x->shape.rank))
    for (size_t i = 0; i < walk.length; i++)
        centred[walk.start + i] =
            (int16_t)(byte_at(x, walk.start + i) - byte_at(zero, cpu_walk_at(&walk, 0, i)));
    for (size_t outer = 0; outer < lanes.outer && x->count; outer++) {
        for (size_t k = 0; k < lanes.length; k++, centred += lanes.inner) {
            Word *line = (Word *)pairs->data + (outer * length + k / 2) * lanes.inner;
            for (size_t i = 0; i < lanes.inner; i++)
                line[i] |= (Word)(uint16_t)centred[i] << k % 2 * 16;
        }
    }
    return pairs;
}

static void pack_panels(const Plan *plan, const Part *part, size_t first, size_t depth,
                        Word *panels) {
    const Product *product = plan->product;
    size_t width = plan->vector->tile_columns;
    const size_t *columns = product->b_columns + part->first_column;
    // Where rows are unbroken, a few are read from end to end, which the processor can foresee.
    size_t band = columns[part->columns - 1] == columns[0] + part->columns - 1 ? 16 : depth;
    for (size_t k = 0; k < depth; k += band)
        for (size_t j = 0; j < part->columns; j += width)
            plan->vector->pack((const Word *)product->b->data + product->b_starts[part->batch],
                               product->b_rows + first + k, LESSER(band, depth - k), columns + j,
                               LESSER(width, part->columns - j), panels + j * depth + k * width);
}

typedef struct {
    const Word *lines[3 * TILE_ROWS];
    size_t count;
} Upcoming;

// What the next rows of a block will read and write. Much of it is in main memory by then.
static void list_upcoming(const Plan *plan, const Word *a, size_t at, size_t rows, bool ends,
                          Upcoming *upcoming) {
    const Product *product = plan->product;
    const Link *link = product->epilogue.links;
    bool adds_tensor = ends && product->epilogue.count && link->count == product->c->count;
    upcoming->count = 0;
    for (size_t i = 0; i < rows; i++)
        upcoming->lines[upcoming->count++] = a + i * product->depth;
    for (size_t i = 0; i < rows; i++)
        upcoming->lines[upcoming->count++] =
            (const Word *)product->c->data + at + i * product->columns;
    for (size_t i = 0; i < rows && adds_tensor && link->operand; i++)
        upcoming->lines[upcoming->count++] =
            (const Word *)link->operand + at + i * product->columns;
}

// Adds the terms [first, first + depth). `panel_depth` is that of the panels as they lie.
static void multiply_block(const Plan *plan, const Part *part, size_t first, size_t depth,
                           const Word *panels, size_t panel_depth) {
    const Product *product = plan->product;
    const VectorKernels *vector = plan->vector;
    void (*multiply)(const Tile *) =
        product->c->type == TYPE_FLOAT32 ? vector->tile_of_floats : vector->tile_of_pairs;
    Word *c = product->c->data, start[TILE_ROWS] = {0};
    Tile tile = {.depth = depth,
                 .a_stride = product->depth,
                 .c_stride = product->columns,
                 .start = first ? NULL : start};
    for (size_t row = part->first_row; row < part->end_row; row += tile.rows) {
        size_t left = part->end_row - row, line = part->batch * product->rows + row;
        size_t at = line * product->columns + part->first_column;
        // Two tiles of four rows keep more products in flight than one of six and one of two.
        tile.rows = left > TILE_ROWS && left < 2 * TILE_ROWS ? left / 2 : LESSER(left, TILE_ROWS);
        tile.a = (const Word *)product->a->data + product->a_starts[part->batch] +
                 row * product->depth + first;
        for (size_t i = 0; i < tile.rows && product->bias && !first; i++)
            start[i] = ((const Word *)product->bias->data)[(line + i) % product->bias->count];
        Upcoming upcoming;
        size_t next_rows = LESSER(left - tile.rows, TILE_ROWS), fetched = 0;
        list_upcoming(plan, tile.a + tile.rows * product->depth, at + tile.rows * product->columns,
                      next_rows, first + depth == product->depth, &upcoming);
        for (size_t j = 0; j < part->columns; j += vector->tile_columns) {
            for (size_t i = 0; i < COUNT_OF(tile.upcoming); i++)
                tile.upcoming[i] = fetched < upcoming.count ? upcoming.lines[fetched++] : tile.a;

            tile.columns = LESSER(vector->tile_columns, part->columns - j);
            tile.panel = panels + j * panel_depth;
            tile.c = c + at + j;
            multiply(&tile);
        }
        for (size_t i = 0; i < tile.rows && first + depth == product->depth; i++)
            cpu_chain_apply(&product->epilogue, product->c->data, product->c->data,
                            at + i * product->columns, part->columns);
    }
}

static void multiply_part(const Plan *plan, const Part *part) {
    _Alignas(CACHE_LINE) Word panels[BLOCK_DEPTH * BLOCK_COLUMNS];
    size_t total = plan->product->depth, first = 0;
    size_t step =
        total ? parts_of(total, parts_of(total, plan->panels ? KEPT_DEPTH : BLOCK_DEPTH)) : 0;
    do {
        size_t depth = LESSER(step, total - first);
        if (plan->panels) {
            multiply_block(plan, part, first, depth,
                           plan->panels + part->first_column * total +
                               first * plan->vector->tile_columns,
                           total);
        } else {
            pack_panels(plan, part, first, depth, panels);
            multiply_block(plan, part, first, depth, panels, depth);
        }
        first += depth;
    } while (first < total);
}

static void multiply_share(const void *context, size_t from, size_t to) {
    const Plan *plan = context;
    const Product *product = plan->product;
    for (size_t index = from; index < to; index++) {
        size_t row = index % plan->row_blocks * plan->block_rows, strip = index / plan->row_blocks;
        size_t column = strip % plan->column_blocks * plan->block_columns;
        multiply_part(plan, &(Part){strip / plan->column_blocks, row,
                                    LESSER(row + plan->block_rows, product->rows), column,
                                    LESSER(plan->block_columns, product->columns - column)});
    }
}

// NULL if there is no room, and then the panels are made anew in each run.
static const Word *kept_panels(Job *job, const Plan *plan) {
    const Product *product = plan->product;
    if (job->memo || !product->b_is_fixed)
        return job->memo;
    size_t words = (product->columns + MAX_TILE_COLUMNS) * product->depth + CACHE_LINE;
    char *memory = arena_try_allocate(job->context->arena, words, sizeof(Word));
    if (memory) {
        job->memo = memory + -(uintptr_t)memory % CACHE_LINE;
        pack_panels(plan, &(Part){.columns = product->columns}, 0, product->depth, job->memo);
    }
    return job->memo;
}

static void multiply_wide(const void *context, size_t from, size_t to) {
    const Product *product = context;
    for (size_t at = from; at < to; at++) {
        size_t line = at / product->columns, batch = line / product->rows;
        size_t left = product->a_starts[batch] + line % product->rows * product->depth;
        size_t right = product->b_starts[batch] + product->b_columns[at % product->columns];
        if (product->c->type == TYPE_FLOAT64) {
            const double *a = product->a->data, *b = product->b->data;
            double sum = product->bias ? cpu_real(product->bias, line % product->bias->count) : 0;
            for (size_t k = 0; k < product->depth; k++)
                sum += a[left + k] * b[right + product->b_rows[k]];
            cpu_set_real(product->c, at, sum);
        } else {
            const uint64_t *a = product->a->data, *b = product->b->data;
            uint64_t sum = 0;
            for (size_t k = 0; k < product->depth; k++)
                sum += a[left + k] * b[right + product->b_rows[k]];
            cpu_set_whole(product->c, at, sum);
        }
    }
}

bool cpu_product_run(Job *job, const Product *product) {
    Threads *threads = job->context->threads;
    double depth = (double)product->depth, products = (double)product->c->count * depth;
    if (!job_spend(job, products))
        return false;
    if (type_size(product->c->type) != sizeof(Word)) {
        cpu_parallel(threads, product->c->count, depth, multiply_wide, product);
        return true;
    }
    Plan plan = {product, job->context->vector};
    size_t width = plan.vector->tile_columns;
    plan.panels = kept_panels(job, &plan);
    plan.block_columns =
        parts_of(parts_of(product->columns,
                          parts_of(product->columns, plan.panels ? KEPT_COLUMNS : BLOCK_COLUMNS)),
                 width) *
        width;
    plan.column_blocks = parts_of(product->columns, plan.block_columns);

    // Rows are split only to even out the threads, since each part gathers its panels anew.
    size_t strips = product->batches * plan.column_blocks;
    size_t helpers = (size_t)cpu_threads_count(threads);
    size_t splits = strips < 8 * helpers && strips % helpers ? helpers : 1;
    plan.block_rows = parts_of(parts_of(product->rows, splits), TILE_ROWS) * TILE_ROWS;
    plan.row_blocks = parts_of(product->rows, plan.block_rows);
    size_t parts = strips * plan.row_blocks;
    cpu_parallel(threads, parts, products / (double)(parts * plan.vector->tile_columns),
                 multiply_share, &plan);
    return true;
}
