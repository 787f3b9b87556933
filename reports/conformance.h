// The results of a conformance run: as a matrix of operators against element types and opsets, and
// as JUnit XML.
#pragma once

#include "model/graph.h"
#include "support/json.h"

typedef enum { RESULT_PASSED, RESULT_FAILED, RESULT_UNSUPPORTED, RESULT_COUNT } ResultKind;

typedef struct {
    const char *name, *backend, *message;
    ResultKind kind;
    bool shared; // it has failed, but on the baseline too
    double seconds;
    const char *op; // of a case with one kind of operator, else NULL
    ElementType type;
    int opset;
} CaseResult;

typedef LIST(CaseResult) CaseResults;

// Sets the operator, type and opset that a case is filed under.
void case_result_classify(Arena *arena, const Model *model, CaseResult *result);

typedef struct {
    const char *backend, *op;
    ElementType type;
    int opset;
    size_t counts[RESULT_COUNT];
} MatrixCell;

typedef LIST(MatrixCell) Matrix;

// In the order of the cell's fields.
Matrix conformance_matrix(Arena *arena, CaseResults results);
json_t *matrix_json(Matrix matrix);
json_t *results_json(CaseResults results);
const char *results_junit(Arena *arena, CaseResults results, const char *suite);
