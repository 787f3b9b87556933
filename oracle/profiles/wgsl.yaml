# For runtimes whose kernels are WGSL shaders. The figures are those of the section "Floating Point
# Accuracy" of WGSL's specification. It has only these two types, so the others are as by default.

float32:
  # WGSL names no rounding mode.
  operation_ulps: 1
  division_ulps: 2.5
  # A driver may assume that there is no infinity or NaN.
  finite_math: true
  functions:
    # 1 / inverseSqrt(x), of which the latter has 2 ULP.
    sqrt: {ulps: 4.5}
    exp: {ulps: 3, growth: 2}
    # 2^-21 near 1, and 3 ULP elsewhere.
    log: {ulps: 3, absolute: 4}
    pow: {inherited: true}
    # 2^-11, and no bound beyond pi.
    sin: {ulps: 0, absolute: 4096, within: 3.1416}
    cos: {ulps: 0, absolute: 4096, within: 3.1416}
    tan: {inherited: true}
    atan: {ulps: 4096}
    # An atan2 of x and sqrt(1 - x * x). Next to 1, the rounding of the square moves that by 2^-13.5.
    asin: {ulps: 4101, absolute: 724}
    acos: {ulps: 4101, absolute: 724}
    sinh: {inherited: true}
    cosh: {inherited: true}
    # 1e-5.
    tanh: {ulps: 5, absolute: 84}
    asinh: {inherited: true}
    acosh: {inherited: true}
    atanh: {inherited: true}
    # WGSL has no erf. The usual one is 1 - p(t) exp(-x x), with t = 1 / (1 + c x). Near 0 it loses 6
    # ULP of 1 by t, 5 in the polynomial's alternating terms, 1.5 in exp and 1.5 by the fit itself.
    erf: {absolute: 14}

# Shaders compute this type in its own precision, so each figure counts in ULP of float16.
float16:
  operation_ulps: 1
  division_ulps: 2.5
  finite_math: true
  functions:
    sqrt: {ulps: 4.5}
    exp: {ulps: 1, growth: 2}
    # 2^-7 near 1, and 3 ULP elsewhere.
    log: {ulps: 3, absolute: 8}
    pow: {ulps: 1, inherited: true}
    # 2^-7.
    sin: {ulps: 0, absolute: 8, within: 3.1416}
    cos: {ulps: 0, absolute: 8, within: 3.1416}
    tan: {inherited: true}
    atan: {ulps: 5}
    asin: {ulps: 10, absolute: 8}
    acos: {ulps: 10, absolute: 8}
    sinh: {ulps: 1, absolute: 0, inherited: true}
    cosh: {ulps: 1, inherited: true}
    # sinh / cosh: a division and two sums, of which one cancels near 0.
    tanh: {ulps: 4.5, absolute: 2}
    asinh: {ulps: 1, absolute: 0, inherited: true}
    acosh: {ulps: 1, absolute: 0, inherited: true}
    atanh: {ulps: 1, absolute: 0, inherited: true}
    # WGSL lacks the rest, so they are built from exp and log.
    # As above, where exp has a third of the error, and the fit none that shows.
    erf: {ulps: 1, absolute: 11.5}
    # 1 / (1 + exp(-x)): a sum and a division, and less than 1 ULP of 1 from the exp.
    sigmoid: {ulps: 3.5, absolute: 1}
    log1p: {ulps: 3}
    expm1: {ulps: 1}
