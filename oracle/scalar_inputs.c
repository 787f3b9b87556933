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
    for (size_t i = 0; i < call->input_count; i++) {
        const Allowed *input = call->inputs[i];
        if (!input || input->count != 1 || !input->shape.rank)
            continue;
        for (size_t k = 0; k < COUNT_OF(SCALARS); k++)
            if (input->shape.rank > SCALARS[k].most_rank &&
                word_is_among(call->node->op, SCALARS[k].ops) &&
                word_is_among(schema_input(call->node->schema, i)->name, SCALARS[k].inputs))
                call_excuse(call, &RULE_NO_SCALAR);
    }
}
