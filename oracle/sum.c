#include "oracle/sum.h"

// Roundings beyond one for each term: a scale such as BatchNormalization's may be computed apart,
// and folded into the weights.
enum { FOLDED_ROUNDINGS = 2 };

static void add_range(Sum *sum, Number nominal, Number low, Number high) {
    sum->nominal += nominal;
    if (low == 0 && high == 0)
        return;
    sum->whole_terms = sum->whole_terms && low == high && low == rintl(low);
    sum->low += low;
    sum->high += high;
    if (high > 0)
        sum->positive += high;
    if (low < 0)
        sum->negative -= low;
    sum->terms++;
}

static void add_cell(Sum *sum, Cell term) {
    if (cell_is_finite(term) && !term.open) {
        if (!sum->special.rule)
            sum->special.rule = term.rule;
        add_range(sum, term.nominal, term.low, term.high);
        return;
    }
    // Rounded addition is monotone, so a term's finite end alone bounds the sum on that side.
    Number finite_end = isfinite(term.low) ? term.low : isfinite(term.high) ? term.high : 0;
    add_range(sum, term.nominal, finite_end, isfinite(term.high) ? term.high : finite_end);
    term.low = isinf(term.low) ? term.low : 0;
    term.high = isinf(term.high) ? term.high : 0;
    term.terms = 0;
    sum->special = cell_add(sum->math, sum->special, term);
}

void sum_add(Sum *sum, Cell term) {
    sum->inherited_terms = GREATER(sum->inherited_terms, term.terms);
    add_cell(sum, term);
}

void sum_add_product(Sum *sum, Cell a, Cell b) {
    sum->has_products = true;
    if (a.nan || b.nan || a.open || b.open || !isfinite(a.high - a.low + b.high - b.low)) {
        add_cell(sum, cell_exact_product(a, b));
        return;
    }
    // Nearly all of the oracle's time in large models is spent here.
    if (!sum->special.rule)
        sum->special.rule = a.rule ? a.rule : b.rule;
    Number first = a.low * b.low, second = a.high * b.high;
    Number low = LESSER(first, second), high = GREATER(first, second);
    if (a.low != a.high && b.low != b.high) {
        first = a.low * b.high;
        second = a.high * b.low;
        low = LESSER(low, LESSER(first, second));
        high = GREATER(high, GREATER(first, second));
    }
    add_range(sum, a.nominal * b.nominal, low, high);
}

static Cell finite_part(const Sum *sum) {
    const Arithmetic *math = sum->math;
    Cell total = cell_range(sum->nominal, sum->low, sum->high);
    if (math->integer)
        return sum->positive > math->largest || -sum->negative < math->lowest
                   ? cell_open(&RULE_INTEGER_OVERFLOW, sum->nominal)
                   : total;
    if (sum->terms <= (sum->has_products ? 0 : 1))
        return total;
    // Models count by such sums, and take shapes from them.
    if (sum->whole_terms && sum->positive + sum->negative <= LESSER(1 / FLT_EPSILON, math->largest))
        return total;
    total.terms = sum->terms + sum->inherited_terms;
    Number roundings = math->careful ? careful_roundings(total.terms) : total.terms;
    Number growth = (roundings + (sum->has_products ? FOLDED_ROUNDINGS : 0)) * math->sum_unit;
    // (1 + u)^n - 1 is at most nu + (nu)^2 while nu is below 1.
    growth = growth < 1 ? growth * (1 + growth) : expm1l(growth);
    total = cell_widen(total, 0,
                       growth * (sum->positive + sum->negative) + total.terms * math->underflow);
    bool rises = sum->positive * (1 + growth) > math->largest;
    bool falls = sum->negative * (1 + growth) > math->largest;
    // Terms of one sign cannot add up to the other.
    total.low = falls ? -INFINITY : sum->negative == 0 ? GREATER(total.low, 0) : total.low;
    total.high = rises ? INFINITY : sum->positive == 0 ? LESSER(total.high, 0) : total.high;
    total.nan = rises && falls;
    return total;
}

Cell sum_end(const Sum *sum) {
    Cell finite = finite_part(sum), special = sum->special;
    if (cell_is(special, 0))
        return cell_under(special.rule, cell_round(sum->math, finite));
    Cell total = cell_add(sum->math, special, finite);
    total.nominal = sum->nominal;
    return total;
}

Cell sum_end_mean(const Sum *sum, Number count) {
    const Arithmetic *math = sum->math;
    Cell total = sum_end(sum);
    if (!math->integer) {
        // The count is exact even where the type could not hold it, and each term may underflow.
        Cell mean = cell_multiply(math, total, cell_reciprocal(math, cell_constant(math, count)));
        mean = count > 1 ? cell_widen(mean, 0, sum->terms * math->underflow) : mean;
        mean.low = total.low >= 0 ? GREATER(mean.low, 0) : mean.low;
        mean.nominal = total.nominal / count;
        return mean;
    }
    Cell mean = cell_divide(math, total, cell_exact(count));
    if (mean.open || count == 1 || (cell_is_exact(total) && mean.low * count == total.low))
        return mean;
    mean.low -= total.low < 0;
    mean.high += total.high > 0;
    return cell_under(&RULE_INTEGER_FRACTION, mean);
}
