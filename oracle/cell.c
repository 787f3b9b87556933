#include "oracle/cell.h"

#include "oracle/rounding.h"

Cell cell_union(Cell a, Cell b) {
    Cell both = a;
    both.low = LESSER(a.low, b.low);
    both.high = GREATER(a.high, b.high);
    both.nan |= b.nan;
    both.open |= b.open;
    both.terms = GREATER(a.terms, b.terms);
    both.ends_only = both.signed_zero = false;
    if (a.open ? b.open && b.rule->random : b.open || !a.rule)
        both.rule = b.rule;
    if (a.is_text && !both.open && !bytes_equal(*a.text, *b.text)) {
        both.open = true;
        both.rule = &RULE_ROUNDING;
    }
    return both;
}

// An end that moves stands for all the values that it passes.
static Cell with_ends(Cell cell, Number low, Number high) {
    cell.ends_only = cell.ends_only && low == cell.low && high == cell.high;
    cell.low = low;
    cell.high = high;
    return cell;
}

Cell cell_widen(Cell cell, Number relative, Number absolute) {
    Number below = isfinite(cell.low) ? relative * fabsl(cell.low) + absolute : 0;
    Number above = isfinite(cell.high) ? relative * fabsl(cell.high) + absolute : 0;
    return with_ends(cell, cell.low - below, cell.high + above);
}

Cell cell_flush(const Arithmetic *math, Cell cell) {
    if (math->flushes && cell.low > 0 && cell.low < math->least_normal)
        return with_ends(cell, 0, cell.high);
    if (math->flushes && cell.high < 0 && cell.high > -math->least_normal)
        return with_ends(cell, cell.low, 0);
    return cell;
}

// Moves the upper end of a range up. The lower end is its mirror image.
static Number round_up(const Arithmetic *math, Number high) {
    if (high != 0 && fabsl(high) < math->least_normal) {
        Number moved = high + spacing_at(math->type, high);
        return high < 0 && moved > 0 ? 0 : moved;
    }
    high *= high < 0 ? 1 - math->unit : 1 + math->unit;
    return high > math->largest ? INFINITY : high;
}

Cell cell_round(const Arithmetic *math, Cell exact) {
    if (math->integer)
        return exact.low < math->lowest || exact.high > math->largest
                   ? cell_open(exact.open ? exact.rule : &RULE_INTEGER_OVERFLOW, exact.nominal)
                   : exact;
    if (math->finite_math && !exact.open && !isfinite(exact.nominal))
        return cell_open(&RULE_FINITE_MATH, exact.nominal);
    if (exact.low != exact.high || round_to_float(math->type, exact.low) != exact.low)
        exact = with_ends(exact, -round_up(math, -exact.low), round_up(math, exact.high));
    return cell_flush(math, exact);
}

Cell cell_map_rising(Cell x, Number (*function)(Number)) {
    bool point = x.low == x.high && x.low == x.nominal;
    x.nominal = function(x.nominal);
    x.terms = 0;
    if (x.open)
        return cell_open(x.rule, x.nominal);
    if (cell_has_numbers(x)) {
        x.low = point ? x.nominal : function(x.low);
        x.high = point ? x.nominal : function(x.high);
    }
    return x;
}

Cell cell_select(Cell condition, Cell when_true, Cell when_false) {
    Cell chosen = condition.nominal != 0 ? when_true : when_false;
    if (cell_is_exact(condition))
        return chosen;
    Cell either = cell_union(chosen, condition.nominal != 0 ? when_false : when_true);
    if (condition.open) {
        either.open = true;
        either.rule = condition.rule;
    }
    return either;
}

bool cell_is_tight(ElementType type, Cell cell) {
    if (cell.open || !cell_has_numbers(cell))
        return !cell.open;
    if (cell.nan || !type_is_float(type))
        return cell_is_exact(cell);
    // Past the largest finite value, only infinity is left in the range.
    const TypeFacts *facts = type_facts(type);
    if (cell.low == cell.high || cell.low > facts->largest || cell.high < facts->lowest)
        return true;
    Number width = cell.high - cell.low, magnitude = cell_magnitude(cell);
    if (isinf(width))
        return false;
    if (facts->bits >= 32)
        return width <= 1e-3 * magnitude + 1e-6;
    return width <= (facts->bits == 16 ? 16 : 1) * spacing_at(type, magnitude);
}
