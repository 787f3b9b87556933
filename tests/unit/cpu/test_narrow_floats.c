// The engine's conversions of narrow floats, on every bit pattern and at every tie.
#include "backends/cpu/numbers.h"
#include "support/checked.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const ElementType NARROW[] = {TYPE_FLOAT16,        TYPE_BFLOAT16,   TYPE_FLOAT8E4M3FN,
                                     TYPE_FLOAT8E4M3FNUZ, TYPE_FLOAT8E5M2, TYPE_FLOAT8E5M2FNUZ,
                                     TYPE_FLOAT4E2M1,     TYPE_FLOAT6E2M3, TYPE_FLOAT6E3M2};

static void every_pattern_decodes_and_returns(void **state) {
    for (size_t i = 0; i < COUNT_OF(NARROW); i++) {
        for (uint32_t bits = 0; bits < 1U << type_facts(NARROW[i])->bits; bits++) {
            double value = cpu_decode_narrow(NARROW[i], bits);
            Number expected = number_from_bits(NARROW[i], bits);
            assert_true(isnan(expected) ? isnan(value) : value == expected);
            if (!isnan(value))
                assert_int_equal(cpu_encode_narrow(NARROW[i], value, false), bits);
        }
    }
}

static void ties_go_to_even(void **state) {
    for (size_t i = 0; i < COUNT_OF(NARROW); i++) {
        ElementType type = NARROW[i];
        for (uint16_t bits = 0; cpu_decode_narrow(type, bits) < type_facts(type)->largest; bits++) {
            double tie = (cpu_decode_narrow(type, bits) + cpu_decode_narrow(type, bits + 1)) / 2;
            assert_int_equal(cpu_encode_narrow(type, tie, false), bits + bits % 2);
            assert_int_equal(cpu_encode_narrow(type, nextafter(tie, 0), false), bits);
            assert_int_equal(cpu_encode_narrow(type, nextafter(tie, INFINITY), false), bits + 1);
        }
    }
}

static void overflow_saturates_on_request(void **state) {
    for (size_t i = 0; i < COUNT_OF(NARROW); i++) {
        const TypeFacts *facts = type_facts(NARROW[i]);
        double plain = cpu_round_to(NARROW[i], -1e300);
        uint16_t saturated = cpu_encode_narrow(NARROW[i], -1e300, true);
        assert_true(cpu_decode_narrow(NARROW[i], saturated) == facts->lowest);
        assert_true(facts->has_infinity ? plain == -INFINITY : !isnan(plain) == !facts->has_nan);
    }
}

static float widened(uint16_t half) {
    float wide = 0;
    cpu_convert(&(Tensor){TYPE_FLOAT16, .count = 1, .data = &half},
                &(Tensor){TYPE_FLOAT32, .count = 1, .data = &wide});
    return wide;
}

static void assert_narrows_alike(float wide) {
    uint16_t half = 0;
    cpu_convert(&(Tensor){TYPE_FLOAT32, .count = 1, .data = &wide},
                &(Tensor){TYPE_FLOAT16, .count = 1, .data = &half});
    if (isnan(wide))
        assert_true(isnan(widened(half)));
    else
        assert_int_equal(half, cpu_encode_narrow(TYPE_FLOAT16, wide, false));
}

static void whole_tensors_of_float16_convert_alike(void **state) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        float value = widened((uint16_t)bits), tie = (value + widened((uint16_t)(bits + 1))) / 2;
        double expected = cpu_decode_narrow(TYPE_FLOAT16, bits);
        assert_true(isnan(expected) ? isnan(value) : value == expected);
        const float wides[] = {value, tie, nextafterf(tie, 0), nextafterf(tie, 2 * tie),
                               value + 16};
        for (size_t i = 0; i < COUNT_OF(wides); i++)
            assert_narrows_alike(wides[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_decodes_and_returns),
        cmocka_unit_test(ties_go_to_even),
        cmocka_unit_test(whole_tensors_of_float16_convert_alike),
        cmocka_unit_test(overflow_saturates_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
