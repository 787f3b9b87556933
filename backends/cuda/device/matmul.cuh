// Products of float32 matrices, a tile of the result for each block.
#pragma once

enum { TILE = 16 };

KERNEL(multiply_tiles, ProductWork) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int64_t across = (work->columns + TILE - 1) / TILE, down = (work->rows + TILE - 1) / TILE;
    unsigned x = threadIdx.x, y = threadIdx.y;
    for (int64_t tile = blockIdx.x; tile < work->batches * down * across; tile += gridDim.x) {
        int64_t batch = tile / across / down, row = tile / across % down * TILE + y,
                column = tile % across * TILE + x;
        const float *a = work->a + batch * work->rows * work->depth,
                    *b = work->b + batch * work->b_stride;
        float sum = 0;
        for (int64_t first = 0; first < work->depth; first += TILE) {
            left[y][x] =
                row < work->rows && first + x < work->depth ? a[row * work->depth + first + x] : 0;
            right[y][x] = column < work->columns && first + y < work->depth
                              ? b[(first + y) * work->columns + column]
                              : 0;
            __syncthreads();
            for (int k = 0; k < TILE; k++)
                sum = fmaf(left[y][k], right[k][x], sum);
            __syncthreads();
        }
        if (row < work->rows && column < work->columns)
            work->c[(batch * work->rows + row) * work->columns + column] = sum;
    }
}
