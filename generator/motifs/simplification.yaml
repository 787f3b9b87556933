# Nodes that an optimizer removes, merges or shares.
words:
  zero: 0 | 0 | [0] | Mul(const[?], 0)
  one: 1 | 1 | [1] | const<1 to 1>
  operand: any | any | any<integers> | Relu|Neg|Abs(any<floats>)
motifs:
  neutral-operand:
    weight: 150
    steps:
      - x = operand
      - same = Add|Sub(x, zero, ...) | Add|Sub(zero, x) | Mul|Div(x, one, ...) | Mul(one, x) | Pow(x, 1)
      - y = same | Neg|Abs|Relu(same) | Add|Mul(same, ...)
  pass-through:
    steps:
      - x = operand
      - same = Identity(x) | Identity(Identity(x)) | Dropout(x, ...) | Dropout(x) | Sum|Mean|Min|Max(x)
      - y = same | Neg|Abs|Relu(same) | Add|Mul(same, x)
  inverse-pair:
    weight: 60
    steps:
      - x = operand
      - y = Neg(Neg(x)) | Reciprocal(Reciprocal(x)) | Log(Exp(x)) | Pow(Sqrt(x), 2) | Sqrt(Mul(x, x)) | Relu(Relu(x)) | Sub|Div(x, x)
  multiply-by-reciprocal:
    weight: 150
    steps:
      - x = any<floats nonzero> | any<floats nonzero> | any<integers nonzero>
      - inverse = Div(one, x, ...) | Div(1, x) | Div(const, x, ...) | Reciprocal(x)
      - y = Mul(inverse, ...) | Mul(_, inverse, ...)
  constant-chain:
    weight: 60
    steps:
      - x = operand
      - once = Add|Sub|Mul|Div|Min|Max(x, const, ...)
      - y = Add|Sub|Mul|Div|Min|Max(once, const, ...)
  negated-condition:
    steps:
      - condition = any<bool> | Less|Greater|Equal|LessOrEqual|GreaterOrEqual(operand, ...)
      - opposite = Not(condition) | Not(condition) | Not(Not(condition))
      - first = Where(opposite, ...)
      - y = first | first | Where(opposite, first, ...) | And|Or(opposite, ...)
  stacked-bounds:
    weight: 150
    steps:
      - x = operand
      - bounded = Relu(x) | Relu(x) | Relu(x) | Clip(x, ...) | Max|Min(x, const[])
      - y = Clip(bounded, ...) | Clip(bounded, ...) | Clip(bounded, ...) | Relu(bounded) | Min|Max(bounded, const[])
  common-subexpression:
    steps:
      - x = operand
      - first = Add|Sub|Mul|Div|Pow|PRelu(x, ...)
      - second = Add|Sub|Mul|Div|Pow|PRelu(x, first.1) | Add|Sub|Mul|Div(first.1, x)
      - y = second | Add|Sub|Mul(first, second)
  twins-by-attribute:
    steps:
      - x = any<floats>
      - y = Sub(LeakyRelu(x, ...), LeakyRelu(x, ...)) | Sub(HardSigmoid(x, ...), HardSigmoid(x, ...)) | Sub(Clip(x, ...), Clip(x, ...)) | Sub(Softmax(x, ...), Softmax(x, ...)) | Sub(Gelu(x, ...), Gelu(x, ...)) | Add(Tanh(x), Tanh(x))
  equal-constants:
    steps:
      - x = operand
      - first = Add|Mul|Div|Max(x, 2) | Add|Mul(x, [2]) | Add|Mul(x, [2, 2]) | Mul(x, 0)
      - other = first | operand
      - y = Add|Mul|Div|Pow(other, 2) | Sub|Mul(other, [2]) | Sub|Mul(other, [2, 2]) | Div(other, -0.0)
