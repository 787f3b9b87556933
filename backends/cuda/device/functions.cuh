// The steps on floats. This is included once for each of float and double, which FLOAT names.

DEVICE FLOAT NAMED(logistic)(FLOAT x) {
    FLOAT decay = exp(-fabs(x));
    return (x < 0 ? decay : 1) / (1 + decay);
}

DEVICE FLOAT NAMED(unit_range)(FLOAT x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

DEVICE FLOAT NAMED(activate)(StepCode code, FLOAT x, FLOAT first, FLOAT second) {
    const FLOAT half = 0.5F;
    switch (code) {
    case STEP_Relu: return x < 0 ? 0 : x;
    case STEP_LeakyRelu: return x < 0 ? first * x : x;
    case STEP_ThresholdedRelu: return x > first ? x : 0;
    case STEP_Elu: return x < 0 ? first * expm1(x) : x;
    case STEP_Selu: return second * (x > 0 ? x : first * expm1(x));
    case STEP_Celu: return x > 0 ? x : first * expm1(x / first);
    case STEP_Sigmoid: return NAMED(logistic)(x);
    case STEP_Swish: return x * NAMED(logistic)(first * x);
    case STEP_HardSigmoid: return NAMED(unit_range)(first * x + second);
    case STEP_HardSwish: return x * NAMED(unit_range)(x / 6 + half);
    case STEP_Softplus: return (x < 0 ? 0 : x) + log1p(exp(-fabs(x)));
    case STEP_Mish: return x * tanh((x < 0 ? 0 : x) + log1p(exp(-fabs(x))));
    case STEP_Softsign: return x / (1 + fabs(x));
    case STEP_Gelu: return half * x * erfc(-x * (FLOAT)M_SQRT1_2);
    case STEP_TANH_GELU:
        return half * x *
               (1 + tanh((FLOAT)(M_2_SQRTPI * M_SQRT1_2) * (x + (FLOAT)0.044715 * x * x * x)));
    default: return x < -first ? x + second : x > first ? x - second : 0;
    }
}

DEVICE FLOAT NAMED(modulo)(FLOAT x, FLOAT y) {
    FLOAT rest = fmod(x, y);
    return rest == 0 ? copysign((FLOAT)0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

DEVICE FLOAT NAMED(fold)(Fold fold, FLOAT x, FLOAT y) {
    return fold == FOLD_SUM       ? x + y
           : fold == FOLD_PRODUCT ? x * y
           : fold == FOLD_MAX     ? fmax(x, y)
                                  : fmin(x, y);
}

// A test gives 0 or 1.
DEVICE FLOAT NAMED(compute)(const Step *step, FLOAT x, FLOAT y) {
    FLOAT first = step->settings[0].real, second = step->settings[1].real;
    switch (step->code) {
    case STEP_Add: return x + y;
    case STEP_Sub: return x - y;
    case STEP_Mul: return x * y;
    case STEP_Div: return x / y;
    case STEP_FMOD: return fmod(x, y);
    case STEP_Mod: return NAMED(modulo)(x, y);
    case STEP_Pow: return y == 1 ? x : y == 2 ? x * x : pow(x, y);
    case STEP_Min: return fmin(x, y);
    case STEP_Max: return fmax(x, y);
    case STEP_PRelu: return x < 0 ? x * y : x;
    case STEP_Equal: return x == y;
    case STEP_Less: return x < y;
    case STEP_Greater: return x > y;
    case STEP_LessOrEqual: return x <= y;
    case STEP_GreaterOrEqual: return x >= y;
    case STEP_IsNaN: return isnan(x) != 0;
    case STEP_IsInf: return isinf(x) && (x < 0 ? first : second) != 0;
    case STEP_Neg: return -x;
    case STEP_Abs: return fabs(x);
    case STEP_Sign: return x > 0 ? 1 : x < 0 ? -1 : x;
    case STEP_Reciprocal: return 1 / x;
    case STEP_Floor: return floor(x);
    case STEP_Ceil: return ceil(x);
    case STEP_Round: return rint(x);
    case STEP_Sqrt: return sqrt(x);
    case STEP_Exp: return exp(x);
    case STEP_Log: return log(x);
    case STEP_Erf: return erf(x);
    case STEP_Sin: return sin(x);
    case STEP_Cos: return cos(x);
    case STEP_Tan: return tan(x);
    case STEP_Asin: return asin(x);
    case STEP_Acos: return acos(x);
    case STEP_Atan: return atan(x);
    case STEP_Sinh: return sinh(x);
    case STEP_Cosh: return cosh(x);
    case STEP_Tanh: return tanh(x);
    case STEP_Asinh: return asinh(x);
    case STEP_Acosh: return acosh(x);
    case STEP_Atanh: return atanh(x);
    default: return NAMED(activate)((StepCode)step->code, x, first, second);
    }
}
#undef FLOAT
#undef NAMED
