// Which minimized failures are one finding, and which is the more urgent.
#include "support/checked.h"
#include "triage/headline.h"
#include "triage/identity.h"
#include "triage/rank.h"
#include "triage/title.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// "symptom | culprit | operators | needs | message", with a dash for none. A need is written as
// KIND[:DETAIL][@OPERATOR], with a "!" in front for each step of oddness. A culprit that starts
// with
// "?" is only a suspect, and one with "=" runs the code of the pass after it.
static Failure failure_from(Arena *arena, const char *text) {
    Names parts = names_split(arena, text, "|"), needs = names_split(arena, parts.items[3], " ");
    const char *pass = parts.items[1], *message = parts.count > 4 ? parts.items[4] : NULL;
    Failure failure = {.backend = "ort",
                       .verdict = VERDICT_BUG,
                       .symptom = symptom_named(parts.items[0]),
                       .culprit = strchr("-?", *pass) ? NULL : pass,
                       .suspect = *pass == '?' ? pass + 1 : NULL,
                       .title = message ? title_of(arena, message) : NULL,
                       .ops = names_split(arena, parts.items[2], " ")};
    failure.code = strchr(pass, '=') ? strchr(pass, '=') + 1 : NULL;
    FOR_EACH (each, needs) {
        size_t oddness = strspn(*each, "!");
        Names placed = names_split(arena, *each + oddness, "@"),
              named = names_split(arena, placed.items[0], ":");
        NeedKind kind = 0;
        while (kind < NEED_KIND_COUNT && !string_equal(need_kind_name(kind), named.items[0]))
            kind++;
        assert_true(kind < NEED_KIND_COUNT || string_equal(*each, "-"));
        if (kind < NEED_KIND_COUNT)
            needs_add(arena, &failure.needs,
                      (Need){.kind = kind,
                             .oddness = (Oddness)oddness,
                             .op = placed.count > 1 ? placed.items[1] : "",
                             .detail = named.count > 1 ? named.items[1] : ""});
    }
    return failure;
}

static const char *const MUST_MERGE[][2] = {
    // What goes wrong first is the cause, whichever node meets it.
    {"run-error | - | Cast Cast If Identity | - | If: no value",
     "run-error | - | Cast Cast Scan Add | - | missing"},
    {"load-error | - | Attention Add | - | Add: bad",
     "load-error | - | Attention Scan Neg | attribute:x@Scan | Scan: worse"},
    {"wrong-value | - | Cast Loop Add | -", "wrong-value | - | Loop Less | -"},
    {"run-error | - | Split Binarizer | - | Binarizer: it is NaN",
     "run-error | - | Binarizer | - | Binarizer: it is NaN"},
    {"load-error | - | TopK | option:reload=onnx | TopK: no data",
     "load-error | - | Col2Im | option:reload=onnx | Col2Im: no data"},
    {"load-error | - | MatMulNBits | attribute:bits@MatMulNBits | bad bias",
     "load-error | - | MatMulNBits | - | bad bias"},
    {"wrong-value | - | If Identity | returns-twice@If type:bool",
     "wrong-type | - | If Identity | returns-twice@If"},
    // One kernel serves a family, and one branch of it may give any symptom.
    {"wrong-shape | - | MaxPool | attribute:auto_pad=SAME_UPPER@MaxPool geometry:strides@MaxPool",
     "wrong-value | - | LpPool | attribute:auto_pad=SAME_LOWER@LpPool"},
    {"wrong-value | - | Max | type:int64@Max",
     "wrong-value | - | ReduceMin | type:int32@ReduceMin"},
    {"wrong-shape | - | Slice | empty-tensor@Slice", "wrong-shape | - | Slice | empty-result"},
    {"run-error | - | MatMul | empty-tensor@MatMul | left operand",
     "run-error | - | MatMulInteger | empty-tensor | right operand"},
    {"wrong-value | - | QuantizeLinear | quantized-type:int4 special-value:infinite",
     "wrong-value | - | QuantizeLinear | type:float16 special-value:infinite"},
    {"load-error | - | Loop Max | type:float64 | not sorted",
     "load-error | - | Loop Add | - | not sorted"},
    {"crash | P | Transpose If | subgraph", "crash | P | Transpose Loop Max | subgraph type:bool"},
    {"nondeterministic | - | Conv | -",
     "wrong-value | - | Conv Neg | unrelated-node second-consumer"},
    {"load-error | - | Pad | - | 3 is no rank", "run-error | - | Pad | - | Pad: 5 is no rank"},
    // A pass that overlooks something does so round every operator.
    {"load-error | P | DequantizeLinear Sigmoid QuantizeLinear | per-axis@QuantizeLinear | no "
     "scalar",
     "crash | P | DequantizeLinear MatMul | per-axis@DequantizeLinear empty-tensor@MatMul"},
    {"load-error | P | Squeeze QuantizeLinear | quantized-type:int2 | no kernel",
     "load-error | ?P | DequantizeLinear Tile | quantized-type:float8e5m2 | invalid"},
    {"wrong-shape | P | Transpose Resize Transpose | !attribute:axes@Resize negative-axis",
     "run-error | Again=P | Transpose Resize | !attribute:axes@Resize | out of "
     "bounds"},
    {"wrong-value | FusionL1=Fusion | Pow Sqrt Div Mul | negative-inputs",
     "wrong-value | FusionL2=Fusion | Sub Pow Sqrt Div Mul | old-opset:13"},
    {"load-error | P | Pad MaxPool | - | pads too wide",
     "load-error | P | Pad AveragePool | - | pads too wide"},
    {"wrong-value | OnePass | Transpose Relu | unrelated-node",
     "wrong-value | AnotherPass | Cast Relu | unrelated-node"},
};

static const char *const MUST_DIFFER[][2] = {
    {"load-error | - | TopK | option:reload=onnx | TopK: no data",
     "load-error | - | TopK | option:reload=onnx | TopK: bad rank"},
    {"wrong-value | - | MatMulNBits | attribute:bits@MatMulNBits",
     "wrong-value | - | MatMulNBits | -"},
    {"wrong-value | P | Pad MaxPool | negative-inputs", "wrong-value | P | Pad AveragePool | -"},
    {"wrong-value | P | Pad MaxPool | -", "load-error | P | Pad MaxPool | - | pads too wide"},
    {"wrong-value | P | Pad MaxPool | -", "wrong-value | Q | Pad MaxPool | -"},
    {"wrong-value | P | MaxPool | -", "wrong-value | - | MaxPool | -"},
    {"run-error | P | Pow Div Mul | - | bad size",
     "run-error | P | Pow Div Mul | expanding-operand@Mul | bad size"},
    {"load-error | P | Pow Div | variable-operand:Pow@Pow | lost",
     "load-error | P | Pow Div | low-rank:1 | lost"},
    {"wrong-value | P | DequantizeLinear Transpose | -",
     "wrong-value | P | DequantizeLinear Transpose | activations"},
    {"crash | P | DequantizeLinear Concat | empty-tensor@Concat",
     "crash | P | DequantizeLinear Gemm | empty-tensor@Gemm"},
    {"run-error | - | Cast Cast If Identity | - | If: no value",
     "run-error | - | If Identity | - | If: no value"},
    {"wrong-value | - | DFT | type:float64@DFT attribute:inverse@DFT",
     "wrong-value | - | DFT | attribute:inverse@DFT"},
    {"wrong-value | - | Cast | type:float8e5m2@Cast attribute:saturate@Cast",
     "wrong-value | - | Cast | type:float8e8m0@Cast attribute:round_mode=up@Cast"},
    {"wrong-value | - | Cast | type:float8e5m2@Cast", "wrong-value | - | Cast | type:string@Cast"},
    {"wrong-value | - | ReduceMin | type:int64@ReduceMin",
     "wrong-value | - | ReduceSum | type:int64@ReduceSum"},
    {"run-error | - | MatMul | empty-tensor@MatMul | cannot broadcast",
     "run-error | - | MatMul | empty-tensor@MatMul type:uint64@MatMul | type mismatch"},
    {"crash | - | Scan | empty-tensor@Scan | killed by SIGFPE",
     "crash | - | Einsum | empty-tensor@Einsum | killed by SIGFPE"},
};

static void check_pairs(Arena *arena, const char *const (*pairs)[2], size_t count, bool same) {
    for (size_t i = 0; i < count; i++) {
        Failure a = failure_from(arena, pairs[i][0]), b = failure_from(arena, pairs[i][1]);
        if (string_equal(failure_id(arena, &a), failure_id(arena, &b)) != same)
            fail_msg("%s\n%s", failure_signature(arena, &a), failure_signature(arena, &b));
    }
}

static void failures_that_one_fix_cures_share_an_id(void **arena) {
    check_pairs(*arena, MUST_MERGE, COUNT_OF(MUST_MERGE), true);
}

static void failures_that_need_two_fixes_have_two_ids(void **arena) {
    check_pairs(*arena, MUST_DIFFER, COUNT_OF(MUST_DIFFER), false);
}

static void harm_and_ordinariness_decide_the_order(void **arena) {
    static const char *const IN_ORDER[] = {
        "wrong-value | P | Pad MaxPool | negative-inputs",
        "crash | P | Transpose MatMul | type:float16",
        "load-error | P | Pad MaxPool | - | pads too wide",
        "wrong-value | - | Col2Im | -",
        "crash | - | Div | !type:int32",
        "wrong-shape | - | ReduceSum | !!empty-tensor",
        "crash | - | Col2Im | !type:int32",
    };
    int last = -1;
    for (size_t i = 0; i < COUNT_OF(IN_ORDER); i++) {
        Failure failure = failure_from(*arena, IN_ORDER[i]);
        assert_true(failure_rank(&failure) > last);
        last = failure_rank(&failure);
    }
    Failure slight = failure_from(*arena, IN_ORDER[0]);
    assert_int_equal(failure_severity(&slight), SEVERITY_CRITICAL);
    slight.last_bits = true;
    assert_true(failure_severity(&slight) == SEVERITY_LOW && failure_rank(&slight) > last);
}

static void headlines_state_the_trigger(void **arena) {
    static const char *const ROWS[][2] = {
        {"wrong-value | P | Pad MaxPool | negative-inputs",
         "MaxPool is wrong after Pad, when the inputs are negative"},
        {"crash | - | Einsum | type:int64 empty-tensor",
         "Einsum crashes, when a tensor is empty and a type is int64"},
        {"run-error | P | Transpose Resize Transpose | attribute:mode=cubic",
         "Resize fails to run between two Transpose nodes, when mode is cubic"},
        {"load-error | - | Attention Expand | -", "Attention does not load before Expand"},
    };
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        Failure failure = failure_from(*arena, ROWS[i][0]);
        assert_string_equal(failure_headline(*arena, &failure), ROWS[i][1]);
    }
}

static void titles_lose_types_and_names_but_keep_words(void **arena) {
    assert_string_equal(title_of(*arena, "mismatch: N7runtime4TypeIdEE"),
                        title_of(*arena, "mismatch: N7runtime4TypeINS_4HalfEEE"));
    assert_string_equal(title_of(*arena, "it takes float32[batch,2]"), "it takes T[]");
    assert_string_equal(title_of(*arena, "(op_type:Split): bad (op_type:Neg): worse"),
                        "Split: bad");
    assert_string_equal(title_of(*arena, "Can't merge 'a b' with t3"), "Can't merge _ with _");
}

static int begin(void **arena) {
    *arena = arena_create(UNLIMITED);
    return 0;
}

static int end(void **arena) {
    arena_destroy(*arena);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_that_one_fix_cures_share_an_id),
        cmocka_unit_test(failures_that_need_two_fixes_have_two_ids),
        cmocka_unit_test(harm_and_ordinariness_decide_the_order),
        cmocka_unit_test(headlines_state_the_trigger),
        cmocka_unit_test(titles_lose_types_and_names_but_keep_words),
    };
    return cmocka_run_group_tests(tests, begin, end);
}
