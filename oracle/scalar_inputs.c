#include "oracle/scalar_inputs.h"

#include "support/text.h"

#include <glib.h>
#include <pthread.h>

static const Rule RULE_NO_SCALAR = {"no-scalar", BASIS_UNDEFINED,
                                    "an input that is to be a scalar has axes",
                                    .permits_error = true};

typedef struct {
    const char *ops, *inputs;
    int most_rank;
} Scalars;

// Where the most rank is 1, exporters or the official tests give a list of one number.
static const Scalars SCALARS[] = {
    {"BlackmanWindow HammingWindow HannWindow", "size"},
    {"CumProd CumSum DFT", "axis dft_length"},
    {"Dropout", "ratio training_mode"},
    {"MelWeightMatrix", "num_mel_bins dft_length"},
    {"Range", "start limit delta"},
    {"STFT", "frame_step frame_length"},
    {"SequenceAt SequenceErase SequenceInsert", "position"},
    {"Unpack", "count"},
    {"Clip", "min max", 1},
    {"NonMaxSuppression", "max_output_boxes_per_class iou_threshold score_threshold", 1},
    {"Pad", "constant_value", 1},
};

static const Scalars *by_operator[MAX_OPERATORS];

static void index_scalars(void) {
    for (const Scalars *row = SCALARS; row < SCALARS + COUNT_OF(SCALARS); row++) {
        g_auto(GStrv) ops = g_strsplit(row->ops, " ", 0);
        for (char **op = ops; *op; op++)
            by_operator[schema_find(*op, NEWEST_OPSET)->op_index] = row;
    }
}

void call_check_scalar_inputs(Call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_scalars);
    const Scalars *row = by_operator[call->node->schema->op_index];
    for (size_t i = 0; row && i < call->input_count; i++) {
        const Allowed *input = call->inputs[i];
        if (input && (input->shape.rank > row->most_rank || input->count != 1) &&
            word_is_among(schema_input(call->node->schema, i)->name, row->inputs))
            call_excuse(call, &RULE_NO_SCALAR);
    }
}
