#include "oracle/scalar_inputs.h"

#include "support/text.h"

static const Rule RULE_NO_SCALAR = {"no-scalar", BASIS_UNDEFINED,
                                    "an input that is to be a scalar has axes",
                                    .permits_error = true};

// Where the most rank is 1, exporters or the official tests give a list of one number.
static const struct {
    const char *ops, *inputs;
    int most_rank;
} SCALARS[] = {
    {"BlackmanWindow HammingWindow HannWindow", "size"},
    {"CumProd CumSum DFT", "axis dft_length"},
    {"Dropout", "ratio training_mode"},
    {"Range", "start limit delta"},
    {"STFT", "frame_step frame_length"},
    {"SequenceAt SequenceErase SequenceInsert", "position"},
    {"Unpack", "count"},
    {"Clip", "min max", 1},
    {"NonMaxSuppression", "max_output_boxes_per_class iou_threshold score_threshold", 1},
    {"Pad", "constant_value", 1},
};

void call_check_scalar_inputs(Call *call) {
    size_t row = 0;
    while (row < COUNT_OF(SCALARS) && !word_is_among(call->node->op, SCALARS[row].ops))
        row++;
    for (size_t i = 0; row < COUNT_OF(SCALARS) && i < call->input_count; i++) {
        const Allowed *input = call->inputs[i];
        if (input && (input->shape.rank > SCALARS[row].most_rank || input->count != 1) &&
            word_is_among(schema_input(call->node->schema, i)->name, SCALARS[row].inputs))
            call_excuse(call, &RULE_NO_SCALAR);
    }
}
