#include "backends/cpu/operators/algebra/product.h"

// The second cache holds a band of rows, a block of panels, and the block that is being fetched.
enum {
    BAND_BYTES = 384 << 10,
    BLOCK_BYTES = 128 << 10,
    MOST_BLOCK_COLUMNS = 512,
    LEAST_BAND_STRIPS = 8
};

typedef struct {
    Product product;
    const VectorKernels *vector;
    Strip strip;           // what all strips share
    size_t strips, blocks; // of the rows and of the columns
    size_t block_columns;
    size_t bands, band_strips; // each band of strips passes all blocks before the next begins
    size_t c_stride;
    // A panel that is larger than a block is summed in slices: several runs, or a piece of one.
    size_t slices, slice_runs, run_pieces;
} Plan;

Strip cpu_strip_of(const Panels *panels, size_t matrix) {
    static const size_t UNBROKEN[] = {0};
    return (Strip){.columns = panels->columns,
                   .runs = UNBROKEN,
                   .run_count = 1,
                   .run_length = panels->depth,
                   .panels = panels->words + matrix * panels->matrix_words,
                   .panel_stride = panels->depth * panels->width,
                   .wide = panels->wide,
                   .has_zero_points = panels->has_zero_points};
}

static size_t row_start(const Product *product, size_t batch, size_t row) {
    return (product->a_starts ? product->a_starts[batch] : 0) +
           (product->a_rows ? product->a_rows[row] : row * product->a_stride);
}

static size_t matrix_of(const Product *product, size_t batch) {
    return product->b_choices ? product->b_choices[batch] : batch;
}

static size_t place_in_c(const Plan *plan, size_t batch, size_t row) {
    const Product *product = &plan->product;
    return row * plan->c_stride +
           batch * product->b->columns * (product->side_by_side ? 1 : product->rows);
}

static void finish_strip(const Plan *plan, const Strip *strip, size_t at, size_t column) {
    const Product *product = &plan->product;
    Terms terms = product->b->terms;
    bool converts =
        product->c->type == TYPE_FLOAT32 && (terms == TERMS_PAIRS || terms == TERMS_QUADS);
    for (size_t i = 0; i < strip->rows; i++, at += plan->c_stride) {
        Word *sums = strip->c + i * strip->c_stride;
        if (product->factors)
            plan->vector->requantize(sums, product->factors + column, product->offsets + column,
                                     (uint8_t *)product->c->data + at, strip->columns,
                                     product->bytes);
        if (converts)
            plan->vector->sums_to_floats(sums, strip->columns);
        if (product->epilogue.count)
            cpu_chain_apply(&product->epilogue, product->c->data, product->c->data, at,
                            strip->columns);
    }
}

// Narrows the strip to a slice of its depth. Only the last slice finishes the sums.
static void take_slice(const Plan *plan, size_t slice, Strip *strip) {
    size_t run = slice / plan->run_pieces * plan->slice_runs, piece = slice % plan->run_pieces;
    size_t from = piece * strip->run_length / plan->run_pieces;
    strip->panels += (run * strip->run_length + from) * plan->product.b->width;
    strip->runs += run;
    strip->run_count = LESSER(plan->slice_runs, strip->run_count - run);
    strip->run_length = (piece + 1) * strip->run_length / plan->run_pieces - from;
    for (size_t i = 0; i < strip->rows; i++)
        strip->a[i] += from;
    strip->resumes = slice;
    if (slice + 1 < plan->slices) {
        strip->start = NULL;
        strip->addend = NULL;
        strip->rectifies = false;
    }
}

static void multiply_strip(const Plan *plan, size_t batch, size_t block, size_t slice,
                           size_t index) {
    const Product *product = &plan->product;
    const Panels *b = product->b;
    size_t row = index * product->rows / plan->strips, first = block * plan->block_columns;
    size_t at = place_in_c(plan, batch, row) + first;
    size_t column = first + (product->side_by_side ? batch * b->columns : 0);
    Word sums[TILE_ROWS * MOST_BLOCK_COLUMNS];
    Strip strip = plan->strip;
    strip.rows = (index + 1) * product->rows / plan->strips - row;
    strip.columns = LESSER(plan->block_columns, b->columns - first);
    for (size_t i = 0; i < strip.rows; i++)
        strip.a[i] = (const Word *)product->a + row_start(product, batch, row + i);
    strip.panels += matrix_of(product, batch) * b->matrix_words + first * b->depth;
    strip.start = product->start ? (const Word *)product->start + column : NULL;
    strip.addend = strip.addend ? strip.addend + at : NULL;
    strip.c = product->factors ? sums : (Word *)product->c->data + at;
    strip.c_stride = product->factors ? strip.columns : plan->c_stride;
    size_t bytes = plan->block_columns * b->depth * sizeof(Word);
    if (plan->slices > 1) {
        take_slice(plan, slice, &strip);
        bytes = b->width * strip.run_count * strip.run_length * sizeof(Word);
    }
    // Each strip fetches its share of the next block, which is mostly in main memory.
    bool finishes = slice + 1 == plan->slices;
    bool last = finishes && block + 1 == plan->blocks && batch + 1 == product->batches;
    strip.ahead = (last ? (uintptr_t)b->words : (uintptr_t)strip.panels + bytes) +
                  bytes * (index % plan->band_strips) / plan->band_strips;
    plan->vector->multiply[b->terms](&strip);
    if (finishes)
        finish_strip(plan, &strip, at, column);
}

// Batches that lie side by side read the same rows, so a band passes them all.
static void multiply_share(const void *context, size_t from, size_t to) {
    const Plan *plan = context;
    size_t batches = plan->product.batches;
    for (size_t pass = from / plan->band_strips; from < to; pass++) {
        size_t outer = pass / plan->blocks, block = pass % plan->blocks;
        size_t batch = plan->product.side_by_side ? outer % batches : outer / plan->bands;
        size_t band = plan->product.side_by_side ? outer / batches : outer % plan->bands;
        size_t first = pass * plan->band_strips, end = LESSER(first + plan->band_strips, to);
        size_t offset = band * plan->band_strips, past = LESSER(offset + end - first, plan->strips);
        for (size_t slice = 0; slice < plan->slices; slice++)
            for (size_t index = offset + from - first; index < past; index++)
                multiply_strip(plan, batch, block, slice, index);
        from = end;
    }
}

// A slice stays in the cache only if one thread takes all the strips of its band.
static void multiply_passes(const void *context, size_t from, size_t to) {
    const Plan *plan = context;
    multiply_share(plan, from * plan->band_strips, to * plan->band_strips);
}

static void multiply_wide(const void *context, size_t from, size_t to) {
    const Plan *plan = context;
    const Product *product = &plan->product;
    const Strip *strip = &plan->strip;
    bool real = product->b->terms == TERMS_DOUBLES;
    for (size_t item = from; item < to; item++) {
        size_t column = item % strip->columns, line = item / strip->columns;
        size_t batch = line / product->rows, row = line % product->rows;
        size_t at = place_in_c(plan, batch, row) + column;
        const void *b = strip->panels + matrix_of(product, batch) * product->b->matrix_words +
                        column * strip->panel_stride;
        double sum = product->start ? ((const double *)product->start)[at % plan->c_stride] : 0;
        uint64_t whole_sum = 0;
        for (size_t run = 0, k = 0; run < strip->run_count; run++) {
            size_t left = row_start(product, batch, row) + strip->runs[run];
            for (size_t end = k + strip->run_length; k < end; k++, left++)
                if (real)
                    sum += ((const double *)product->a)[left] * ((const double *)b)[k];
                else
                    whole_sum += ((const uint64_t *)product->a)[left] * ((const uint64_t *)b)[k];
        }
        if (real)
            cpu_set_real(product->c, at, sum);
        else
            cpu_set_whole(product->c, at, whole_sum);
    }
}

// The kernels can add a row and a whole tensor, and take the Relu, while the sums are in registers.
static void take_first_links(Plan *plan) {
    Product *product = &plan->product;
    Chain *chain = &product->epilogue;
    const Link *link = chain->links, *end = link + chain->count;
    if (link < end && link->op == VECTOR_Add && !product->start && link->repeats == 1 &&
        link->count == plan->c_stride)
        product->start = link++->operand;
    if (link < end && link->op == VECTOR_Add && link->count == product->c->count)
        plan->strip.addend = link++->operand;
    if (link < end && link->op == VECTOR_Relu)
        plan->strip.rectifies = link++;
    chain->count = (size_t)(end - link);
    memmove(chain->links, link, chain->count * sizeof *link);
}

static void split_depth(Plan *plan, size_t threads) {
    const Panels *b = plan->product.b;
    size_t most = BLOCK_BYTES / (b->width * sizeof(Word)), length = plan->strip.run_length;
    plan->slices = 1;
    if (b->terms != TERMS_FLOATS || b->depth < most + most / 2 || plan->band_strips == 1 ||
        plan->product.batches * plan->bands * plan->blocks < threads)
        return;
    plan->run_pieces = cpu_parts(length, most);
    plan->slice_runs = GREATER(most / length, 1);
    plan->slices = cpu_parts(plan->strip.run_count, plan->slice_runs) * plan->run_pieces;
}

static void split_work(Plan *plan, size_t threads) {
    const Product *product = &plan->product;
    const Panels *b = product->b;
    plan->strips =
        cpu_parts(product->rows, b->terms == TERMS_NIBBLES ? NIBBLE_TILE_ROWS : TILE_ROWS);
    size_t row_bytes = GREATER(product->a_stride, 1) * sizeof(Word);
    plan->bands =
        cpu_parts(plan->strips, GREATER(BAND_BYTES / TILE_ROWS / row_bytes, LEAST_BAND_STRIPS));
    // The threads share whichever operand is smaller.
    if (product->batches < threads && (plan->bands > 1 || product->rows > b->columns))
        plan->bands = cpu_parts(plan->bands, threads) * threads;
    plan->band_strips = cpu_parts(plan->strips, plan->bands);
    size_t panels = cpu_parts(b->columns, b->width);
    size_t most = LESSER(BLOCK_BYTES / (GREATER(plan->strip.panel_stride, 1) * sizeof(Word)),
                         MOST_BLOCK_COLUMNS / b->width);
    size_t blocks = cpu_parts(panels, GREATER(most, 1));
    if (product->batches * plan->bands < threads)
        blocks = cpu_parts(blocks, threads) * threads;
    plan->block_columns = cpu_parts(panels, blocks) * b->width;
    plan->blocks = cpu_parts(b->columns, plan->block_columns);
    // Nibbles take eight steps for five or six rows of a panel.
    size_t fetched = FETCH_WORDS * sizeof(Word) * (b->terms == TERMS_NIBBLES ? 6 : 8) / 8;
    plan->strip.ahead_step = cpu_parts(fetched, plan->band_strips);
}

bool cpu_product_run(Job *job, Product product) {
    const Panels *b = product.b;
    if (!product.a || !b || !product.c)
        return false;
    Threads *threads = job->context->threads;
    double products = (double)product.c->count * (double)b->depth;
    if (!job_spend(job, products))
        return false;
    Plan plan = {.product = product,
                 .vector = job->context->vector,
                 .strip = cpu_strip_of(b, 0),
                 .c_stride = b->columns * (product.side_by_side ? product.batches : 1)};
    if (product.runs) {
        plan.strip.runs = product.runs;
        plan.strip.run_count = product.run_count;
        plan.strip.run_length /= product.run_count;
    }
    if (b->terms >= TERMS_DOUBLES) {
        cpu_parallel(threads, product.c->count, (double)b->depth, multiply_wide, &plan);
        return true;
    }
    if (b->terms == TERMS_NIBBLES)
        plan.strip.run_length = product.a_stride * sizeof(Word) / sizeof(NibbleGroup);
    if (b->terms == TERMS_FLOATS || b->terms == TERMS_NIBBLES)
        take_first_links(&plan);
    split_work(&plan, cpu_threads_count(threads));
    split_depth(&plan, cpu_threads_count(threads));
    bool sliced = plan.slices > 1;
    size_t items = product.batches * plan.bands * plan.blocks * (sliced ? 1 : plan.band_strips);
    cpu_parallel(threads, items, products / (double)(items * b->width) + 50,
                 sliced ? multiply_passes : multiply_share, &plan);
    return true;
}
