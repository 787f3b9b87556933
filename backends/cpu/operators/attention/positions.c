// Operators that know where a token stands: RotaryEmbedding turns it, and TensorScatter stores it.
#include "backends/cpu/job.h"

enum { COSINES = 1, SINES, POSITIONS };

typedef struct {
    int64_t members, tokens, heads, size, pairs;
} Rotation;

static bool find_rotation(Job *job, Rotation *rotation) {
    const Shape *x = &job_input(job, 0)->shape, *angles = &job_input(job, COSINES)->shape;
    const Tensor *positions = job_input(job, POSITIONS);
    int64_t heads = job_int(job, "num_heads"), turned = job_int(job, "rotary_embedding_dim");
    REQUIRE(job, x->rank == 4 || (x->rank == 3 && heads > 0 && x->dims[2] % heads == 0),
            "the input does not split into heads");
    *rotation = x->rank == 4 ? (Rotation){x->dims[0], x->dims[2], x->dims[1], x->dims[3]}
                             : (Rotation){x->dims[0], x->dims[1], heads, x->dims[2] / heads};
    turned = turned ? turned : rotation->size;
    REQUIRE(job, turned >= 0 && turned <= rotation->size && turned % 2 == 0,
            "the turned part of a head must be even, and fit it");
    rotation->pairs = turned / 2;
    Shape tokens = SHAPE(rotation->members, rotation->tokens);
    Shape wanted = positions ? SHAPE(angles->dims[0], rotation->pairs)
                             : SHAPE(rotation->members, rotation->tokens, rotation->pairs);
    REQUIRE(job,
            shape_equal(angles, &wanted) && shape_equal(angles, &job_input(job, SINES)->shape) &&
                (!positions || shape_equal(&positions->shape, &tokens)),
            "the caches or the positions have the wrong shape");
    return true;
}

static bool rotate(Job *job) {
    const Tensor *x = job_input(job, 0), *positions = job_input(job, POSITIONS);
    const Tensor *cosines = job_input(job, COSINES), *sines = job_input(job, SINES);
    Rotation r;
    Tensor *y = find_rotation(job, &r) ? job_result(job, x->type, &x->shape) : NULL;
    if (!y)
        return false;
    cpu_move(y, 0, x, 0, x->count);
    bool interleaved = job_int(job, "interleaved");
    for (int64_t row = 0; row < r.members * r.tokens * r.heads; row++) {
        int64_t token = x->shape.rank == 3 ? row / r.heads
                                           : row / r.tokens / r.heads * r.tokens + row % r.tokens;
        int64_t position = positions ? ((const int64_t *)positions->data)[token] : token;
        REQUIRE(job, !positions || (position >= 0 && position < cosines->shape.dims[0]),
                "position %ld is out of range", (long)position);
        for (int64_t i = 0; i < r.pairs; i++) {
            size_t first = (size_t)(row * r.size + (interleaved ? 2 * i : i));
            size_t second = first + (interleaved ? 1 : (size_t)r.pairs);
            size_t angle = (size_t)(position * r.pairs + i);
            double cosine = cpu_real(cosines, angle), sine = cpu_real(sines, angle);
            double a = cpu_real(x, first), b = cpu_real(x, second);
            cpu_set_real(y, first, cosine * a - sine * b);
            cpu_set_real(y, second, sine * a + cosine * b);
        }
    }
    return true;
}

static bool write_into_cache(Job *job) {
    const Tensor *cache = job_input(job, 0), *update = job_input(job, 1),
                 *starts = job_input(job, 2);
    int axis = 0, circular = 0;
    if (!job_axis(job, job_int(job, "axis"), cache->shape.rank, &axis) ||
        !job_choice(job, "mode", "linear circular", &circular))
        return false;
    Shape shape = cache->shape;
    int64_t room = shape.dims[axis], tokens = shape.dims[axis] = update->shape.dims[axis];
    REQUIRE(job, axis, "the axis cannot be that of the batch");
    REQUIRE(job,
            shape_equal(&shape, &update->shape) && tokens <= room &&
                (!starts || shape_equal(&starts->shape, &SHAPE(shape.dims[0]))),
            "the shapes do not match");
    Tensor *y = job_result(job, cache->type, &cache->shape);
    if (!y)
        return false;
    cpu_move(y, 0, cache, 0, y->count);
    Lanes lanes = cpu_lanes(&shape, axis, axis + 1);
    for (size_t row = 0; row < lanes.outer * lanes.length; row++) {
        size_t outer = row / lanes.length;
        Whole place = row % lanes.length +
                      (starts ? cpu_whole(starts, outer / shape_span(&shape, 1, axis)) : 0);
        place = circular ? (place % room + room) % room : place;
        REQUIRE(job, place >= 0 && place < room, "a write lies outside the cache");
        cpu_move(y, (outer * (size_t)room + (size_t)place) * lanes.inner, update, row * lanes.inner,
                 lanes.inner);
    }
    return true;
}

const CpuOperator CPU_POSITIONS_OPERATORS[] = {
    {"RotaryEmbedding", rotate},
    {"TensorScatter", write_into_cache},
    {0},
};
