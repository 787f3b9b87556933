"""Each PTX instruction as C. One that is not known here is an error, and never a guess."""

import re

TYPE = re.compile(r"[busf](8|16|32|64)|bf16|pred")
PLAIN_CAST = re.compile(r"[su]\d+\.[su]\d+|f(32|64)\.[suf]\d+")
MODES = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
TO_WHOLE = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
FACTORS = {"f16": "FACTORS_FLOAT16", "bf16": "FACTORS_BFLOAT16", "s8": "FACTORS_INT8"}

# `f` is the suffix of a function on float32. An approximate instruction gets the rounded value.
ON_FLOATS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "fma": "fma{f}({0}, {1}, {2})",
    "neg": "-{0}",
    "abs": "fabs{f}({0})",
    "min": "least({0}, {1})",
    "max": "greatest({0}, {1})",
    "copysign": "copysign{f}({1}, {0})",
    "rcp": "1 / {0}",
    "sqrt": "sqrt{f}({0})",
    "rsqrt": "1 / sqrt({0})",
    "ex2": "exp2({0})",
    "lg2": "log2({0})",
}
AS_FMA = {"fma": "{0}, {1}, {2}", "add": "{0}, 1, {1}", "sub": "{1}, -1, {0}"}
# `W` is the type of twice the width. A division never traps.
ON_INTEGERS = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul.lo": "{0} * {1}",
    "mul.hi": "({W}){0} * {1} >> {bits}",
    "mul.wide": "({W}){0} * {1}",
    "mad.lo": "{0} * {1} + {2}",
    "mad.hi": "(({W}){0} * {1} >> {bits}) + {2}",
    "mad.wide": "({W}){0} * {1} + {2}",
    "div": "!{1} ? -1 : {signed} && {1} == -1 ? -{0} : {0} / {1}",
    "rem": "!{1} ? -1 : {signed} && {1} == -1 ? 0 : {0} % {1}",
    "neg": "-{0}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "not": "~{0}",
    "shl": "{1} < {bits} ? {0} << {1} : 0",
    "shr": "{1} < {bits} ? {0} >> {1} : {0} >> ({bits} - 1) >> 1",
    "clz": "{0} ? __builtin_clzll({0}) - (64 - {bits}) : {bits}",
    "bfi": "insert_bits({0}, {1}, {2}, {3})",
    "prmt": "permute_bytes({0}, {1}, {2})",
}
COUNTS_FROM = {"shl": 1, "shr": 1, "bfi": 2}  # these operands are u32, whatever the type


def c_type(name):
    return "u16" if name in ("f16", "bf16") else re.sub("^b", "u", name)


def width(kind):
    return int(kind[1:])


def parts(vector):
    return [part.strip() for part in vector.strip("{}").split(",")]


class Instruction:
    """`scope` reads and writes operands."""

    def __init__(self, scope, opcode, operands):
        self.scope, self.opcode, self.operands = scope, opcode, operands
        self.name, *words = opcode.split(".")
        self.types = [word for word in words if TYPE.fullmatch(word)]
        self.flags = [word for word in words if word not in self.types]
        self.kind = c_type(self.types[-1]) if self.types else None

    def read(self, index, kind=None):
        return self.scope.read(self.operands[index], kind or self.kind)

    def result(self, value, kind=None):
        return self.scope.write(self.operands[0], kind or self.kind, value)

    def expect(self, *known):
        if not set(self.flags) <= set(known):
            raise NotImplementedError(self.opcode)

    def to_c(self):
        special = getattr(self, "do_" + self.name, None)
        if special:
            return special()
        if self.kind in ("f32", "f64") and self.name in ON_FLOATS:
            return self.on_floats()
        if "cc" in self.flags or self.name in ("addc", "subc", "madc"):
            return self.with_carry()
        return self.on_integers()

    def on_floats(self):
        self.expect("rn", "approx", "ftz", *MODES)
        wrap = f"flush_{self.kind}({{}})" if "ftz" in self.flags else "{}"
        if "approx" in self.flags and self.kind == "f64":
            wrap = f"upper_half({wrap})"
        inputs = [wrap.format(self.read(i)) for i in range(1, len(self.operands))]
        value = ON_FLOATS[self.name].format(*inputs, f="f" * (self.kind == "f32"))
        for mode in MODES.keys() & self.flags:
            value = f"directed_{self.kind}({MODES[mode]}, {AS_FMA[self.name].format(*inputs)})"
        return self.result(wrap.format(value))

    def on_integers(self):
        key = ".".join([self.name, *self.flags])
        if key not in ON_INTEGERS or self.types[-1][0] not in "busp":
            raise NotImplementedError(self.opcode)
        if self.kind == "pred":
            inputs = [self.read(i) for i in range(1, len(self.operands))]
            return self.result(ON_INTEGERS[key].replace("~", "!").format(*inputs))
        bits = width(self.kind)
        wide = f"{self.kind[0]}{2 * bits}"
        kinds = [self.kind] * (len(self.operands) - 1)
        for i in range(COUNTS_FROM.get(key, len(kinds)), len(kinds)):
            kinds[i] = "u32"
        if key == "mad.wide":
            kinds[2] = wide
        inputs = [self.read(i + 1, kind) for i, kind in enumerate(kinds)]
        value = ON_INTEGERS[key].format(*inputs, W=wide, bits=bits, signed=int(wide[0] == "s"))
        return self.result(value, wide if "wide" in key else "u32" if key == "clz" else None)

    def with_carry(self):
        self.expect("cc", "lo", "hi")
        if self.kind != "u32":
            raise NotImplementedError(self.opcode)
        first, last = f"(u64){self.read(1)}", self.read(len(self.operands) - 1)
        if self.name.startswith("mad"):
            first = f"(u64)(u32)({first} * {self.read(2)} >> {32 * ('hi' in self.flags)})"
        sign = "-" if self.name.startswith("sub") else "+"
        total = f"{first} {sign} {last} {sign} {'carry' if self.name.endswith('c') else 0}"
        carried = "carry = total >> 32 & 1;" * ("cc" in self.flags)
        return f"{{ u64 total = {total}; {self.result('total')} {carried} }}"

    def do_setp(self):
        (order,) = self.flags
        x, y = self.read(1), self.read(2)
        unordered = order.endswith("u")
        order = OPPOSITES[order[:2]] if unordered else order
        test = f"{x} {ORDERS[order]} {y}"
        if order == "ne" and self.kind[0] == "f":
            test = f"{x} < {y} || {x} > {y}"
        return self.result(f"!({test})" if unordered else test, "pred")

    def do_selp(self):
        return self.result(f"{self.read(3, 'pred')} ? {self.read(1)} : {self.read(2)}")

    def do_mov(self):
        target, source = self.operands
        if "{" not in target + source:
            return self.result(self.read(1))
        pieces = parts(source if "{" in source else target)
        bits = width(self.kind) // len(pieces)
        if "{" in source:
            read = [self.scope.read(piece, f"u{bits}") for piece in pieces]
            return self.result(" | ".join(f"(u64){r} << {i * bits}" for i, r in enumerate(read)))
        return " ".join(
            self.scope.write(piece, f"u{bits}", f"{self.read(1)} >> {i * bits}")
            for i, piece in enumerate(pieces)
        )

    def do_cvta(self):
        # A shared address is an offset, and all others are the host's.
        base = "-" if "to" in self.flags else "+"
        base = f" {base} (u64)emulate_shared_memory()" if "shared" in self.flags else ""
        return self.result(self.read(1) + base)

    def do_cvt(self):
        self.expect("rn", "sat", *TO_WHOLE)
        to, source = self.types
        value = self.read(1)
        if source == "f16":
            value = f"emulate_from_float16({value})"
        for rounding in TO_WHOLE.keys() & self.flags:
            value = f"{TO_WHOLE[rounding]}({value})"
        if to in ("f16", "bf16") and source == "f32":
            value = f"emulate_to_{'float16' if to == 'f16' else 'bfloat16'}({value})"
        elif "sat" in self.flags and to == "f32":
            value = f"{value} > 1 ? 1 : {value} > 0 ? {value} : 0"
        elif to[0] in "su" and source in ("f32", "f64") and width(to) >= 32:
            value = f"emulate_cut({value}, {source == 'f32':d}, {width(to)}, {to[0] == 's':d})"
        elif "sat" in self.flags or not PLAIN_CAST.fullmatch(f"{to}.{source}"):
            raise NotImplementedError(self.opcode)
        return self.result(value, c_type(to))

    def place(self, index, size, shared):
        base, _, offset = self.operands[index].strip("[]").partition("+")
        address = f"{self.scope.read(base, 'u64')} + {offset or 0}"
        return (
            f"emulate_shared_at((u32)({address}), {size})"
            if shared
            else f"aligned({address}, {size})"
        )

    def access(self, address, values, each):
        self.expect("global", "local", "param", "shared", "nc", "v2", "v4")
        pieces = parts(self.operands[values])
        place = self.place(address, len(pieces) * width(self.kind) // 8, "shared" in self.flags)
        moves = " ".join(each(piece, f"at[{i}]") for i, piece in enumerate(pieces))
        return f"{{ {self.kind} *at = (void *){place}; {moves} }}"

    def do_ld(self):
        return self.access(1, 0, lambda piece, at: self.scope.write(piece, self.kind, at))

    def do_st(self):
        return self.access(0, 1, lambda piece, at: f"{at} = {self.scope.read(piece, self.kind)};")

    def do_bra(self):
        return f"goto {self.scope.c_name(self.operands[0])};"

    def do_ret(self):
        return "return;"

    def do_call(self):
        names = re.findall(r"[\w$]+", " ".join(self.operands))
        function = names.pop(1 if self.operands[0].startswith("(") else 0)
        return f"{self.scope.c_name(function)}({', '.join(map(self.scope.c_name, names))});"

    def do_bar(self):
        self.expect("sync")
        return "emulate_barrier();"

    def do_shfl(self):
        self.expect("sync", "down")
        target, _, inside = self.operands[0].partition("|")
        whole_warp = f"{self.read(3)} == 31 && {self.read(4)} == ~0U"
        return (
            f'if (!({whole_warp})) emulate_fault("a shuffle is not of the whole warp"); '
            + self.scope.write(inside, "pred", f"threadIdx.x % WARP + {self.read(2)} < WARP")
            + self.scope.write(
                target, "u32", f"emulate_shuffle_down({self.read(1)}, {self.read(2)})"
            )
        )

    def do_cp(self):
        if "commit_group" in self.flags:
            return "emulate_commit_copies();"
        if "wait_group" in self.flags:
            return f"emulate_await_copies({self.operands[0]});"
        self.expect("async", "cg", "shared", "global", "L2::128B")
        size = self.read(3, "u32")
        return (
            f'if ({size} && {size} != 16) emulate_fault("a copy is of part of a chunk"); '
            f"emulate_copy_chunk({self.place(0, self.operands[2], True)}, "
            f"{self.place(1, 1, False)}, {size});"
        )

    def words(self, index):
        return ", ".join(self.scope.read(piece, "u32") for piece in parts(self.operands[index]))

    def results(self, word):
        pieces = parts(self.operands[0])
        return " ".join(self.scope.write(p, "u32", word.format(i)) for i, p in enumerate(pieces))

    def do_ldmatrix(self):
        if self.opcode != "ldmatrix.sync.aligned.m8n8.x4.shared.b16":
            raise NotImplementedError(self.opcode)
        return (
            f"emulate_load_matrices(words, {self.place(1, 16, True)}); {self.results('words[{}]')}"
        )

    def do_mma(self):
        shape = re.fullmatch(r"mma\.sync\.aligned\.m(8|16)n8k(\d+)\.row\.col\..*", self.opcode)
        if not shape or self.types[1] != self.types[2] or self.kind not in ("f32", "s32"):
            raise NotImplementedError(self.opcode)
        described = f"{FACTORS[self.types[1]]}, {shape[1]}, {shape[2]}, ptx_target"
        return (
            f"{{ u32 sums[] = {{{self.words(3)}}}, a[] = {{{self.words(1)}}}, "
            f"b[] = {{{self.words(2)}}}; "
            f"emulate_multiply(&(MatrixShape){{{described}}}, (Bits32 *)sums, a, b); "
            f"{self.results('sums[{}]')} }}"
        )
