// NonMaxSuppression. An unsure decision puts the call in doubt only if it can change the selection.
#include "oracle/arithmetic.h"
#include "oracle/indexing.h"

static const Rule EQUAL_SCORES = {"suppression-equal-scores", BASIS_SILENT,
                                  "boxes with equal scores have no stated order"};
static const Rule SCORE_AT_THRESHOLD = {"suppression-score-at-threshold", BASIS_SILENT,
                                        "only scores below the threshold are said to go"};
static const Rule ODD_BOX = {"suppression-degenerate-box", BASIS_SILENT,
                             "boxes that are empty, inverted or not finite have no stated overlap"};
static const Rule ROW_ORDER = {"suppression-row-order", BASIS_CUSTOM,
                               "rows are ordered by batch, then by class, then by falling score"};

typedef struct {
    Cell low[2], high[2], area;
} Box;

typedef struct {
    Cell score;
    bool remains;
    const Rule *unsure; // set if a runtime may disagree on `remains`
} Candidate;

typedef struct {
    Call *call;
    const Arithmetic *math;
    size_t box_count;
    Number most_per_class;
    Cell overlap_limit, least_score;
    bool has_least_score;
    Box *boxes; // of one batch
    Candidate *candidates;
} Selector;

static Box read_box(const Arithmetic *math, const Allowed *boxes, size_t index, bool centred) {
    Box box = {.area = cell_exact(1)};
    for (size_t side = 0; side < 2; side++) {
        Cell a = allowed_get(boxes, 4 * index + side), b = allowed_get(boxes, 4 * index + 2 + side);
        if (centred) {
            Cell half = cell_multiply(math, b, cell_exact(0.5));
            box.low[side] = cell_subtract(math, a, half);
            box.high[side] = cell_add(math, a, half);
            box.area.nan |= half.low < 0;
        } else {
            box.low[side] = cell_min(math, a, b);
            box.high[side] = cell_max(math, a, b);
        }
        box.area =
            cell_multiply(math, box.area, cell_subtract(math, box.high[side], box.low[side]));
    }
    return box;
}

// Whether the intersection over the union is above the limit.
static Cell overlaps(const Selector *selector, const Box *a, const Box *b) {
    const Arithmetic *math = selector->math;
    Cell shared = cell_exact(1), limit = selector->overlap_limit;
    for (size_t side = 0; side < 2; side++) {
        Cell extent = cell_subtract(math, cell_min(math, a->high[side], b->high[side]),
                                    cell_max(math, a->low[side], b->low[side]));
        shared = cell_multiply(math, shared, cell_max(math, extent, cell_exact(0)));
    }
    Cell joint = cell_subtract(math, cell_add(math, a->area, b->area), shared);
    if (cell_is_exact(shared) && joint.low > 0 &&
        cell_is(cell_exact_product(limit, joint), shared.low))
        return cell_exact(false);
    Cell ratio = cell_divide(math, shared, joint);
    ratio.nominal = (float)ratio.nominal;
    Cell above = cell_less(math, limit, ratio);
    return ratio.nan || !cell_is_finite(joint) ? cell_open(&ODD_BOX, above.nominal) : above;
}

static void drop_if(Candidate *candidate, Cell condition) {
    if (cell_is_exact(condition)) {
        if (condition.low)
            *candidate = (Candidate){candidate->score};
        return;
    }
    candidate->remains &= condition.nominal == 0;
    candidate->unsure = condition.open ? condition.rule : &RULE_ROUNDING;
}

static Candidate candidate_for(const Selector *selector, Cell score) {
    Candidate candidate = {score, true};
    if (score.open || score.nan)
        call_doubt(selector->call, score.open ? score.rule : &RULE_NAN_ORDER);
    if (selector->has_least_score) {
        Cell least = selector->least_score, below = cell_less(selector->math, score, least);
        bool unsure = least.nan || (score.low <= least.high && least.low <= score.high);
        drop_if(&candidate, unsure ? cell_open(&SCORE_AT_THRESHOLD, below.nominal) : below);
    }
    return candidate;
}

// The remaining box with the best score, or NULL.
static Candidate *next_choice(const Selector *selector) {
    Candidate *first = selector->candidates, *end = first + selector->box_count, *best = NULL;
    for (Candidate *each = first; each < end; each++)
        if (each->remains && (!best || each->score.nominal > best->score.nominal))
            best = each;
    for (const Candidate *rival = first; rival < end; rival++) {
        if (best && rival->score.high < best->score.low)
            continue;
        if (rival->unsure)
            call_doubt(selector->call, rival->unsure);
        else if (rival->remains && rival != best)
            call_doubt(selector->call, &EQUAL_SCORES);
    }
    return best;
}

// Stores the indices of the chosen boxes, and gives their number.
static size_t choose_boxes(const Selector *selector, size_t *chosen) {
    size_t count = 0;
    for (Candidate *best; count < selector->most_per_class && (best = next_choice(selector));) {
        call_spend(selector->call, 8.0L * selector->box_count);
        const Box *box = &selector->boxes[chosen[count++] = (size_t)(best - selector->candidates)];
        drop_if(best, cell_exact(true));
        for (size_t i = 0; i < selector->box_count; i++) {
            Candidate *other = &selector->candidates[i];
            if (other->remains || other->unsure)
                drop_if(other, overlaps(selector, box, &selector->boxes[i]));
        }
    }
    return count;
}

static Cell threshold(Call *call, size_t index) {
    const Allowed *input = call_input(call, index);
    REQUIRE(call, !input || input->count == 1, "a threshold is not a single number");
    return input ? allowed_get(input, 0) : cell_exact(0);
}

static Selector read_selector(Call *call) {
    const Shape *boxes = &call->inputs[0]->shape, *scores = &call->inputs[1]->shape;
    REQUIRE(call,
            scores->rank == 3 && shape_equal(boxes, &SHAPE(scores->dims[0], scores->dims[2], 4)),
            "the boxes do not fit the scores");
    size_t count = call->inputs[1]->count ? (size_t)scores->dims[2] : 0;
    Selector selector = {call,
                         call->inputs[0]->math,
                         count,
                         call_input(call, 2) ? call_scalar(call, call->inputs[2]) : 0,
                         threshold(call, 3),
                         threshold(call, 4),
                         call_input(call, 4),
                         SCRATCH(call, Box, count),
                         SCRATCH(call, Candidate, count)};
    REQUIRE(call, selector.most_per_class >= 0, "max_output_boxes_per_class is negative");
    REQUIRE(call, selector.overlap_limit.nominal >= 0 && selector.overlap_limit.nominal <= 1,
            "iou_threshold is outside [0, 1]");
    if (selector.overlap_limit.low < 0 || selector.overlap_limit.high > 1)
        call_excuse(call, &RULE_ROUNDING);
    return selector;
}

static void run_suppression(Call *call) {
    const Allowed *boxes = call->inputs[0], *scores = call->inputs[1];
    Selector selector = read_selector(call);
    int64_t centred = node_int(call->node, "center_point_box");
    REQUIRE(call, centred == 0 || centred == 1, "center_point_box is not 0 or 1");
    size_t box_count = selector.box_count, classes = (size_t)scores->shape.dims[1], rows = 0;
    size_t *chosen = SCRATCH(call, size_t, scores->count); // as offsets into the scores
    call_spend(call, scores->count + boxes->count);
    for (size_t list = 0; list * box_count < scores->count; list++) {
        for (size_t i = 0; i < box_count; i++) {
            if (list % classes == 0)
                selector.boxes[i] =
                    read_box(selector.math, boxes, list / classes * box_count + i, centred);
            selector.candidates[i] =
                candidate_for(&selector, allowed_get(scores, list * box_count + i));
        }
        for (size_t end = rows + choose_boxes(&selector, chosen + rows); rows < end; rows++)
            chosen[rows] += list * box_count;
    }
    Allowed *y = call_output(call, 0, TYPE_INT64, &SHAPE((int64_t)rows, 3));
    for (size_t row = 0; row < rows; row++)
        for (size_t rest = chosen[row], axis = 3; axis--; rest /= (size_t)scores->shape.dims[axis])
            y->cells[3 * row + axis] =
                cell_under(&ROW_ORDER, cell_exact(rest % (size_t)scores->shape.dims[axis]));
}

const Operator SUPPRESSION_OPERATORS[] = {
    {"NonMaxSuppression", run_suppression},
    {0},
};
