#include "oracle/profile.h"

#include "support/files.h"
#include "support/text.h"
#include "support/yaml_tree.h"

#include <math.h>

extern const EmbeddedFile PROFILE_FILES[]; // the default comes first

// In the order of MathFunction.
static const char FUNCTION_NAMES[] =
    "sqrt exp log pow sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf sigmoid "
    "log1p expm1";

// Those that a profile may also give for one type alone.
#define TYPE_KEYS "operation_ulps sum_ulps division_ulps flush_subnormals finite_math functions"

typedef struct {
    double operation_ulps, sum_ulps, division_ulps, float64_factor;
    bool flush_subnormals, narrow_accumulators, finite_math;
    bool native; // they are for one type, and count in its own ULP
    Allowance tolerance, functions[FUNCTION_COUNT]; // the functions' in ULP
    Latitude latitudes[FUNCTION_COUNT];
} Settings;

static bool read_real(const Yaml *mapping, const char *key, double least, double *real,
                      Error *error) {
    const Yaml *node = yaml_find(mapping, key);
    return !node || (yaml_expect_text(node, error) &&
                     (parse_real(node->text, least, 1e6, real, error) || FAIL_AT(node, error)));
}

static bool read_switch(const Yaml *mapping, const char *key, bool *on, Error *error) {
    const Yaml *node = yaml_find(mapping, key);
    return !node || (yaml_expect_text(node, error) &&
                     (parse_switch(node->text, on, error) || FAIL_AT(node, error)));
}

static bool read_tolerance(Arena *arena, const Yaml *node, Allowance *allowance, Error *error) {
    return yaml_expect_keys(arena, node, "relative absolute", error) &&
           read_real(node, "relative", 0, &allowance->relative, error) &&
           read_real(node, "absolute", 0, &allowance->absolute, error);
}

static bool has_formula(MathFunction function) {
    return function == FUNCTION_POW || function == FUNCTION_TAN ||
           (function >= FUNCTION_SINH && function <= FUNCTION_ATANH);
}

static bool read_function(Arena *arena, const Yaml *node, MathFunction function, Settings *settings,
                          Error *error) {
    Latitude *latitude = &settings->latitudes[function];
    const char *keys =
        arena_format(arena, "ulps absolute%s%s", function == FUNCTION_POW ? "" : " growth within",
                     has_formula(function) ? " inherited" : "");
    return yaml_expect_keys(arena, node, keys, error) &&
           read_real(node, "ulps", 0, &settings->functions[function].relative, error) &&
           read_real(node, "absolute", 0, &settings->functions[function].absolute, error) &&
           read_real(node, "growth", 0, &latitude->growth, error) &&
           read_real(node, "within", 0, &latitude->within, error) &&
           read_switch(node, "inherited", &latitude->inherited, error);
}

static bool read_functions(Arena *arena, const Yaml *functions, Settings *settings, Error *error) {
    if (!yaml_expect_keys(arena, functions, FUNCTION_NAMES, error))
        return false;
    Names names = names_split(arena, FUNCTION_NAMES, " ");
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        const Yaml *node = yaml_find(functions, names.items[i]);
        if (node && !read_function(arena, node, (MathFunction)i, settings, error))
            return false;
    }
    return true;
}

static bool read_settings(Arena *arena, const Yaml *root, Settings *settings, Error *error) {
    const Yaml *tolerance = yaml_find(root, "tolerance"), *functions = yaml_find(root, "functions");
    return yaml_expect_keys(arena, root,
                            settings->native ? TYPE_KEYS
                                             : TYPE_KEYS " narrow_accumulators float64_factor "
                                                         "tolerance float32 float16",
                            error) &&
           read_real(root, "operation_ulps", 0.5, &settings->operation_ulps, error) &&
           read_real(root, "sum_ulps", 0.5, &settings->sum_ulps, error) &&
           read_real(root, "division_ulps", 0.5, &settings->division_ulps, error) &&
           read_real(root, "float64_factor", 1, &settings->float64_factor, error) &&
           read_switch(root, "flush_subnormals", &settings->flush_subnormals, error) &&
           read_switch(root, "narrow_accumulators", &settings->narrow_accumulators, error) &&
           read_switch(root, "finite_math", &settings->finite_math, error) &&
           (!tolerance || read_tolerance(arena, tolerance, &settings->tolerance, error)) &&
           (!functions || read_functions(arena, functions, settings, error));
}

static Arithmetic arithmetic_for(ElementType type, const Settings *settings) {
    const TypeFacts *facts = type_facts(type);
    Arithmetic math = {type, !type_is_float(type), .lowest = facts->lowest,
                       .largest = facts->largest};
    // A narrow float is computed in its own precision or in float32, and rounded to nearest.
    bool wide = facts->bits >= 32 || settings->native;
    double ulp = settings->native       ? ldexp(1, 1 - facts->precision)
                 : type == TYPE_FLOAT64 ? DBL_EPSILON
                                        : FLT_EPSILON;
    double narrow_unit = wide || math.integer ? 0 : ldexp(1, -facts->precision);
    // The oracle's own arithmetic rounds too.
    math.unit = settings->operation_ulps * ulp + narrow_unit + 4 * LDBL_EPSILON;
    math.sum_unit = settings->sum_ulps * ulp + (settings->narrow_accumulators ? narrow_unit : 0) +
                    2 * LDBL_EPSILON;
    if (!math.integer) {
        math.division = fmax(settings->division_ulps - settings->operation_ulps, 0) * ulp;
        math.finite_math = settings->finite_math;
        math.flushes = settings->flush_subnormals && facts->bits >= 16;
        math.least_normal = ldexpl(1, facts->least_exponent);
        math.underflow = ldexpl(math.least_normal, math.flushes ? 0 : 1 - facts->precision);
    }
    double factor = type == TYPE_FLOAT64 ? settings->float64_factor : 1;
    // The oracle evaluates in a wider type, with a library that is within a few ULP there.
    double own_error = 8 * (type == TYPE_FLOAT64 ? LDBL_EPSILON : DBL_EPSILON);
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        Allowance in_ulps = settings->functions[i];
        math.functions[i] = (Allowance){in_ulps.relative * ulp * factor + narrow_unit + own_error,
                                        in_ulps.absolute * ulp * factor};
        math.latitudes[i] = settings->latitudes[i];
        math.latitudes[i].growth *= ulp;
    }
    return math;
}

bool profile_load(Arena *arena, const char *name, const Profile **profile, Error *error) {
    const EmbeddedFile *file = PROFILE_FILES;
    Settings settings = {0};
    Yaml root;
    if (!yaml_parse(arena, file->name, file->content, &root, error) ||
        !read_settings(arena, &root, &settings, error))
        return false;
    while (file->name && !string_equal(file->name, arena_format(arena, "%s.yaml", name)))
        file++;
    if (!file->name && !path_exists(name))
        return FAIL(error, "profile '%s' is not 'default', 'strict', 'wgsl' or a file", name);
    bool parsed = file->name ? yaml_parse(arena, file->name, file->content, &root, error)
                             : yaml_read(arena, name, &root, error);
    if (!parsed || !read_settings(arena, &root, &settings, error))
        return false;
    Profile *loaded = NEW(arena, Profile), *careful = NEW(arena, Profile);
    *loaded = (Profile){.name = arena_string(arena, name),
                        .tolerance = settings.tolerance,
                        .budget = {60, (size_t)8 << 30},
                        .careful = careful};
    *careful = *loaded;
    for (ElementType type = TYPE_UNDEFINED; type < TYPE_COUNT; type++) {
        Settings own = settings;
        const Yaml *section = yaml_find(&root, type_name(type));
        own.native = section;
        if (section && !read_settings(arena, section, &own, error))
            return false;
        loaded->arithmetic[type] = arithmetic_for(type, &own);
        own.narrow_accumulators = false;
        careful->arithmetic[type] = arithmetic_for(type, &own);
        careful->arithmetic[type].careful = true;
    }
    *profile = loaded;
    return true;
}
