#include "oracle/arithmetic.h"

Cell cell_begin(Cell a, Cell b, Number nominal) {
    // Randomness comes first, since two runtimes must not be compared on what follows from it.
    if (a.open || b.open)
        return cell_open(a.open && !(b.open && b.rule->random) ? a.rule : b.rule, nominal);
    return (Cell){.nominal = nominal,
                  .low = INFINITY,
                  .high = -INFINITY,
                  .rule = a.rule ? a.rule : b.rule,
                  .nan = a.nan || b.nan};
}

Cell cell_constant(const Arithmetic *math, Number value) {
    return cell_round(math, cell_exact(value));
}

static Cell mirrored(Cell x) {
    Number low = x.low;
    x.nominal = -x.nominal;
    x.low = -x.high;
    x.high = -low;
    return x;
}

static bool adds_exactly(Number a, Number b) { return a + b - a == b && a + b - b == a; }

// Whether an accumulator that starts at `start` may pass the largest value while it takes in the
// terms of `total`. Their sizes are no longer known, but its error bound is in proportion to them.
// An infinite total has no such bound.
static bool may_overflow_early(const Arithmetic *math, Number start, Cell total) {
    return total.terms && start > math->sum_unit * math->largest &&
           (cell_may_be_infinite(total) ||
            start + (total.high - total.low) / (total.terms * math->sum_unit) > math->largest);
}

// Fused, an addend is the first value of the other operand's accumulator, and is rounded with each
// of its terms.
static Cell as_first_term(const Arithmetic *math, Cell addend, Cell total) {
    addend = cell_widen(addend, total.terms * math->sum_unit, 0);
    if (may_overflow_early(math, addend.high, total))
        addend.high = INFINITY;
    if (may_overflow_early(math, -addend.low, total))
        addend.low = -INFINITY;
    return addend;
}

Cell cell_add(const Arithmetic *math, Cell a, Cell b) {
    Cell sum = cell_begin(a, b, a.nominal + b.nominal);
    if (!cell_needs_numbers(a, b))
        return sum;
    if ((a.terms || b.terms) && !math->integer) {
        sum.terms = GREATER(a.terms, b.terms) + 1;
        Cell first = as_first_term(math, a, b);
        b = as_first_term(math, b, a);
        a = first;
    }
    cell_include(&sum, a.low + b.low);
    cell_include(&sum, a.high + b.high);
    sum.nan |=
        (a.low == -INFINITY && b.high == INFINITY) || (a.high == INFINITY && b.low == -INFINITY);
    // A small addend can vanish even in a Number, and make the sum look exact.
    if (sum.low == sum.high && !math->integer &&
        !(adds_exactly(a.low, b.low) && adds_exactly(a.high, b.high)))
        sum = cell_widen(sum, LDBL_EPSILON, 0);
    return cell_round(math, sum);
}

Cell cell_subtract(const Arithmetic *math, Cell a, Cell b) {
    return cell_add(math, a, mirrored(b));
}

static bool has_finite_values(Cell x) { return x.low < INFINITY && x.high > -INFINITY; }

Cell cell_exact_product(Cell a, Cell b) {
    Cell product = cell_begin(a, b, a.nominal * b.nominal);
    if (!cell_needs_numbers(a, b))
        return product;
    cell_include(&product, a.low * b.low);
    if (a.low == a.high && b.low == b.high)
        return product;
    cell_include(&product, a.low * b.high);
    cell_include(&product, a.high * b.low);
    cell_include(&product, a.high * b.high);
    if ((cell_spans(a, 0) && has_finite_values(b)) || (cell_spans(b, 0) && has_finite_values(a)))
        cell_include(&product, 0);
    product.nan |= (cell_spans(a, 0) && cell_may_be_infinite(b)) ||
                   (cell_spans(b, 0) && cell_may_be_infinite(a));
    return product;
}

static bool multiplies_exactly(Number a, Number b) {
    return ((float)a == a && (float)b == b) || fmal(a, b, -(a * b)) == 0;
}

Cell cell_multiply(const Arithmetic *math, Cell a, Cell b) {
    Cell product = cell_exact_product(a, b);
    product.terms = GREATER(a.terms, b.terms);
    // The product of two doubles can look exact in a Number when it is not.
    if (math->type == TYPE_FLOAT64 && product.low == product.high &&
        (double)product.low == product.low && !multiplies_exactly(a.low, b.low))
        product = cell_widen(product, LDBL_EPSILON, 0);
    return cell_round(math, product);
}

Cell cell_square(const Arithmetic *math, Cell x) {
    Cell size = cell_size(x);
    return cell_multiply(math, size, size);
}

Cell cell_reciprocal(const Arithmetic *math, Cell x) {
    Cell inverse = cell_begin(x, x, 1 / x.nominal);
    if (!cell_needs_numbers(x, x))
        return inverse;
    if (math->finite_math && cell_spans(x, 0))
        return cell_open(&RULE_FINITE_MATH, inverse.nominal);
    if (cell_spans(x, 0)) {
        bool signed_pole = x.low == x.high && x.signed_zero;
        cell_include(&inverse, signed_pole ? inverse.nominal : INFINITY);
        cell_include(&inverse, signed_pole ? inverse.nominal : -INFINITY);
        inverse.ends_only = x.low == x.high;
        return cell_under(&RULE_IEEE, inverse);
    }
    cell_include(&inverse, 1 / x.low);
    cell_include(&inverse, 1 / x.high);
    // Only a power of two has an exact reciprocal.
    int exponent = 0;
    if (math->type == TYPE_FLOAT64 && x.low == x.high && fabsl(frexpl(x.low, &exponent)) != 0.5)
        inverse = cell_widen(inverse, LDBL_EPSILON, 0);
    return cell_round(math, math->division > 0 ? cell_widen(inverse, math->division, 0) : inverse);
}

static Number whole_quotient(Number a, Number b) {
    if (b == 0 || !(fabsl(a) < 0x1p64L && fabsl(b) < 0x1p64L && fabsl(b) >= 1))
        return 0;
    uint64_t size = (uint64_t)fabsl(a) / (uint64_t)fabsl(b);
    return (a < 0) != (b < 0) && size ? -(Number)size : (Number)size;
}

bool cell_division_may_fail(const Arithmetic *math, Cell a, Cell b) {
    return cell_spans(b, 0) || (math->lowest < 0 && a.low <= math->lowest && cell_spans(b, -1));
}

static Cell divide_integers(const Arithmetic *math, Cell a, Cell b) {
    Number nominal = whole_quotient(a.nominal, b.nominal);
    if (cell_division_may_fail(math, a, b))
        return cell_open(&RULE_INTEGER_DIVISION, nominal);
    Cell quotient = cell_begin(a, b, nominal);
    if (!cell_needs_numbers(a, b))
        return quotient;
    cell_include(&quotient, whole_quotient(a.low, b.low));
    cell_include(&quotient, whole_quotient(a.low, b.high));
    cell_include(&quotient, whole_quotient(a.high, b.low));
    cell_include(&quotient, whole_quotient(a.high, b.high));
    return quotient;
}

Cell cell_divide(const Arithmetic *math, Cell a, Cell b) {
    if (math->integer)
        return divide_integers(math, a, b);
    Cell inverse = cell_reciprocal(math, b), quotient = cell_multiply(math, a, inverse);
    quotient.nominal = a.nominal / b.nominal;
    quotient.ends_only = inverse.ends_only && cell_needs_numbers(a, b) && !cell_spans(a, 0);
    return quotient;
}

Cell cell_negate(const Arithmetic *math, Cell x) {
    x.signed_zero = false;
    return math->integer ? cell_round(math, mirrored(x)) : mirrored(x);
}

Cell cell_size(Cell x) {
    Cell size = cell_begin(x, x, fabsl(x.nominal));
    if (!cell_needs_numbers(x, x))
        return size;
    cell_include(&size, cell_magnitude(x));
    cell_include(&size, cell_spans(x, 0) ? 0 : LESSER(fabsl(x.low), fabsl(x.high)));
    return size;
}

Cell cell_abs(const Arithmetic *math, Cell x) {
    return math->integer ? cell_round(math, cell_size(x)) : cell_size(x);
}

Cell cell_max(const Arithmetic *math, Cell a, Cell b) {
    Cell greatest =
        cell_begin(a, b, isnan(b.nominal) || b.nominal > a.nominal ? b.nominal : a.nominal);
    if (greatest.open)
        return greatest;
    if (greatest.nan)
        return cell_open(&RULE_NAN_ORDER, greatest.nominal);
    greatest.low = GREATER(a.low, b.low);
    greatest.high = GREATER(a.high, b.high);
    return greatest;
}

Cell cell_min(const Arithmetic *math, Cell a, Cell b) {
    return mirrored(cell_max(math, mirrored(a), mirrored(b)));
}

static Cell truth(Cell a, Cell b, bool nominal, bool possible, bool certain) {
    Cell answer = cell_begin(a, b, nominal);
    if (answer.open)
        return answer;
    if (answer.nan)
        answer.rule = &RULE_IEEE;
    answer.low = certain && !answer.nan;
    answer.high = possible && cell_needs_numbers(a, b);
    answer.nan = false;
    return answer;
}

Cell cell_less(const Arithmetic *math, Cell a, Cell b) {
    return truth(a, b, a.nominal < b.nominal, a.low < b.high, a.high < b.low);
}

Cell cell_less_or_equal(const Arithmetic *math, Cell a, Cell b) {
    return truth(a, b, a.nominal <= b.nominal, a.low <= b.high, a.high <= b.low);
}

Cell cell_equal(const Arithmetic *math, Cell a, Cell b) {
    if (a.is_text && b.is_text) {
        bool same = bytes_equal(*a.text, *b.text);
        return truth(a, b, same, same, same);
    }
    return truth(a, b, a.nominal == b.nominal, a.low <= b.high && b.low <= a.high,
                 a.low == b.high && a.high == b.low);
}
