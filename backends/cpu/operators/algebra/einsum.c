// Einsum, by visiting every combination of its labels.
#include "backends/cpu/job.h"

#include <ctype.h>

// A letter is its own label. The axes of an ellipsis, counted from its end, are 0, 1 and so on.
enum { LABELS = 128 };

typedef struct {
    int count, labels[MAX_RANK];
} Term;

typedef struct {
    int64_t extents[LABELS];
    int uses[LABELS];
    int ellipsis; // the most axes that one stands for
    Term *inputs, output;
} Equation;

static bool append_label(Job *job, Term *term, int label) {
    if (term->count == MAX_RANK)
        return JOB_DECLINE(job, "more than %d labels are not supported", MAX_RANK);
    term->labels[term->count++] = label;
    return true;
}

static int count_letters(const char *text) {
    int letters = 0;
    for (size_t i = strcspn(text, ",-"); i-- > 0;)
        letters += isalpha((unsigned char)text[i]) != 0;
    return letters;
}

// Stops at a comma, an arrow or the end. `ellipsis` is the number of axes that one stands for.
static bool parse_term(Job *job, const char **text, int ellipsis, Term *term) {
    for (; **text && **text != ',' && **text != '-'; ++*text) {
        if (strncmp(*text, "...", 3) == 0) {
            *text += 2;
            while (ellipsis > 0)
                if (!append_label(job, term, --ellipsis))
                    return false;
        } else if (**text != ' ') {
            REQUIRE(job, isascii(**text) && isalpha(**text), "the equation is malformed");
            if (!append_label(job, term, **text))
                return false;
        }
    }
    return true;
}

static bool parse_input(Job *job, const char **text, size_t index, Equation *equation) {
    const Shape *shape = &job_input(job, index)->shape;
    Term *term = &equation->inputs[index];
    int ellipsis = shape->rank - count_letters(*text);
    if (!parse_term(job, text, ellipsis, term))
        return false;
    REQUIRE(job, term->count == shape->rank, "term %zu does not match its input's rank", index);
    equation->ellipsis = GREATER(equation->ellipsis, ellipsis);
    for (int axis = 0; axis < term->count; axis++) {
        int64_t *extent = &equation->extents[term->labels[axis]];
        if (!equation->uses[term->labels[axis]]++ || *extent == 1)
            *extent = shape->dims[axis];
        REQUIRE(job, shape->dims[axis] == *extent || shape->dims[axis] == 1, "extents differ");
    }
    return true;
}

static bool parse_equation(Job *job, Equation *equation) {
    const char *text = node_string(job->node, "equation");
    for (size_t i = 0; i < job->node->inputs.count; i++) {
        REQUIRE(job, !i || *text++ == ',', "there are fewer terms than inputs");
        if (!parse_input(job, &text, i, equation))
            return false;
    }
    bool implicit = !*text;
    REQUIRE(job, implicit || strncmp(text, "->", 2) == 0, "the equation is malformed");
    text = implicit ? "..." : text + 2;
    if (!parse_term(job, &text, equation->ellipsis, &equation->output))
        return false;
    for (int label = 'A'; label < LABELS && implicit; label++)
        if (equation->uses[label] == 1 && !append_label(job, &equation->output, label))
            return false;
    return true;
}

// The output's labels come first, so each of its elements sums a run of combinations.
static bool order_labels(Job *job, const Equation *equation, Term *all, Shape *space) {
    bool taken[LABELS] = {0};
    *all = equation->output;
    for (int i = 0; i < all->count; i++) {
        REQUIRE(job, equation->uses[all->labels[i]] && !taken[all->labels[i]],
                "an output label is unknown or comes twice");
        taken[all->labels[i]] = true;
    }
    for (int label = 0; label < LABELS; label++)
        if (equation->uses[label] && !taken[label] && !append_label(job, all, label))
            return false;
    *space = (Shape){all->count};
    for (int i = 0; i < all->count; i++)
        space->dims[i] = equation->extents[all->labels[i]];
    return true;
}

static Strides strides_of(const Term *term, const Shape *shape, const Term *all) {
    Strides own = cpu_broadcast_strides(shape, shape->rank), strides = {0};
    for (int axis = 0; axis < term->count; axis++)
        for (int i = 0; i < all->count; i++)
            strides.along[i] += all->labels[i] == term->labels[axis] ? own.along[axis] : 0;
    return strides;
}

// Integers wrap, which the low 64 bits of their sums and products follow.
static void combine(Tensor *totals, size_t at, const Tensor *x, size_t index, bool multiplies) {
    if (type_is_float(totals->type)) {
        double a = cpu_real(totals, at), b = cpu_real(x, index);
        cpu_set_real(totals, at, multiplies ? a * b : a + b);
    } else {
        uint64_t a = (uint64_t)cpu_whole(totals, at), b = (uint64_t)cpu_whole(x, index);
        cpu_set_whole(totals, at, multiplies ? a * b : a + b);
    }
}

static bool einsum(Job *job) {
    size_t count = job->node->inputs.count;
    Equation equation = {.inputs = job_scratch(job, count, sizeof(Term))};
    Term all;
    Shape space;
    if (!equation.inputs || !parse_equation(job, &equation) ||
        !order_labels(job, &equation, &all, &space))
        return false;
    Shape shape = space;
    shape.rank = equation.output.count;
    Tensor *y = job_result(job, job_input(job, 0)->type, &shape);
    ElementType type = type_is_float(job_input(job, 0)->type) ? TYPE_FLOAT64 : TYPE_INT64;
    Tensor *products = y ? job_temporary(job, type, &space) : NULL;
    Tensor *sums = products ? job_temporary(job, type, &shape) : NULL;
    if (!sums || !job_spend(job, (double)count * (double)products->count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Tensor *x = job_input(job, i);
        WALK(walk, &space, strides_of(&equation.inputs[i], &x->shape, &all))
        for (size_t j = 0; j < walk.length; j++)
            combine(products, walk.start + j, x, cpu_walk_at(&walk, 0, j), i > 0);
    }
    for (size_t i = 0; i < products->count; i++)
        combine(sums, i / (products->count / sums->count), products, i, false);
    cpu_convert(sums, y);
    return true;
}

const CpuOperator CPU_EINSUM_OPERATORS[] = {{"Einsum", einsum}, {0}};
