// Det, by elimination with the largest pivot of each column, in float64.
#include "backends/cpu/job.h"

#include <math.h>

static double eliminate(double *matrix, size_t size) {
    double determinant = 1;
    for (size_t column = 0; column < size; column++) {
        double *top = matrix + column * size, *pivot = top, *end = matrix + size * size;
        for (double *row = top + size; row < end; row += size)
            pivot = fabs(row[column]) > fabs(pivot[column]) ? row : pivot;
        for (size_t i = column; i < size; i++) {
            double swapped = top[i];
            top[i] = pivot[i];
            pivot[i] = swapped;
        }
        determinant *= pivot == top ? top[column] : -top[column];
        for (double *row = top + size; row < end && top[column] != 0; row += size)
            for (size_t i = column + 1; i < size; i++)
                row[i] -= row[column] / top[column] * top[i];
    }
    return determinant;
}

static bool determinants(Job *job) {
    const Tensor *x = job_input(job, 0);
    Shape shape = x->shape;
    shape.rank -= 2;
    REQUIRE(job, shape.rank >= 0 && shape.dims[shape.rank] == shape.dims[shape.rank + 1],
            "the input must hold square matrices");
    size_t size = (size_t)shape.dims[shape.rank];
    Tensor *y = job_result(job, x->type, &shape);
    double *matrix = y ? job_buffer(job, size * size, sizeof *matrix) : NULL;
    if (!matrix || !job_spend(job, (double)x->count * (double)size))
        return false;
    for (size_t i = 0; i < y->count; i++) {
        for (size_t j = 0; j < size * size; j++)
            matrix[j] = cpu_real(x, i * size * size + j);
        cpu_set_real(y, i, eliminate(matrix, size));
    }
    return true;
}

const CpuOperator CPU_DETERMINANT_OPERATORS[] = {
    {"Det", determinants},
    {0},
};
