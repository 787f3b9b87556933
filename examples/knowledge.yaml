# What the runtime of adapter.py has. Each key may be left out.
operators: [Abs, Add, Identity, Mul, Neg, Sub]
types: [float32, float64, int32, int64]
opsets: 13-21
refusals:
  - pattern: "*a Constant must hold a tensor"
    why: It lacks value_float and the other short forms.
