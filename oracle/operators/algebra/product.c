#include "oracle/operators/algebra/product.h"

void product_multiply(Product *product, Cell factor) {
    product->exact = cell_exact_product(product->exact, factor);
    product->factors++;
    Number least = cell_spans(factor, 0) ? 0 : LESSER(fabsl(factor.low), fabsl(factor.high));
    if (isfinite(least))
        product->most *= GREATER(cell_magnitude(factor), 1);
    product->least *= LESSER(least, 1);
}

Cell product_end(const Product *product) {
    const Arithmetic *math = product->math;
    Cell exact = product->exact;
    if (exact.open || product->factors <= 1)
        return exact;
    if (math->integer)
        return product->most > math->largest ? cell_open(&RULE_INTEGER_OVERFLOW, exact.nominal)
                                             : cell_round(math, exact);
    Number growth = expm1l((product->factors - 1) * math->unit);
    Number most = product->most * (1 + growth);
    bool overflows = most > math->largest;
    bool vanishes = product->least < math->least_normal * (1 + growth);
    if (overflows && vanishes && cell_has_numbers(exact)) {
        cell_include(&exact, -INFINITY);
        cell_include(&exact, INFINITY);
        cell_include(&exact, NAN);
        return exact;
    }
    if (!cell_has_numbers(exact) || cell_is(exact, 0))
        return exact;
    // What a partial product loses to underflow is multiplied by the factors that remain.
    Cell total =
        cell_widen(exact, growth, vanishes ? product->factors * math->underflow * most : 0);
    total.low = exact.low >= 0 ? GREATER(total.low, 0) : overflows ? -INFINITY : total.low;
    total.high = exact.high <= 0 ? LESSER(total.high, 0) : overflows ? INFINITY : total.high;
    total.nan |= vanishes && cell_may_be_infinite(total);
    return cell_flush(math, total);
}
