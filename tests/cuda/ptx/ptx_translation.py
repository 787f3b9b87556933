"""Translates a module of PTX into C, statement by statement, for machine.h and the mock runtime."""

import re
from collections import ChainMap

from ptx_instructions import Instruction, c_type, width

SPECIAL = {"%tid": "threadIdx", "%ntid": "blockDim", "%ctaid": "blockIdx", "%nctaid": "gridDim"}
FUNCTION = re.compile(
    r"^(?:\.visible )?\.(entry|func)\s*(\([^)]*\))?\s*([\w$]+)\s*(\([^)]*\))"
    r"([^{;]*)(?:;|\{(.*?)^\})",
    re.M | re.S,
)
STATEMENT = re.compile(r"\s*([{}]|[\w$]+:(?!:)|[^;]+;)")
OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|[^,\s]+")
VARIABLE = re.compile(r"(?:\.align (\d+) )?\.(\w+)\s+([\w$]+)(?:\[(\d*)\])?(?: = (.*))?")


class Scope:
    """The registers and variables in sight. A shared variable is at offset 0: there is only one."""

    def __init__(self):
        self.kinds = ChainMap()

    @staticmethod
    def c_name(name):
        return "v" + re.sub(r"\W", "_", name)

    def read(self, operand, kind):
        if operand[:2] in ("0f", "0d"):
            bits = 32 if operand[1] == "f" else 64
            return self.converted(f"0x{operand[2:]}U", f"u{bits}", kind)
        if re.fullmatch(r"-?\d\w*", operand):
            return f"(({kind}){operand.rstrip('U')}ULL)"
        special, _, axis = operand.partition(".")
        if special in SPECIAL:
            return f"{SPECIAL[special]}.{axis}"
        held = self.kinds[operand]
        if held in ("shared", "array"):
            return f"(({kind}){0 if held == 'shared' else self.c_name(operand)})"
        return self.converted(self.c_name(operand), held, kind)

    def write(self, operand, kind, value):
        converted = self.converted(f"({kind})({value})", kind, self.kinds[operand])
        return f"{self.c_name(operand)} = {converted};"

    @staticmethod
    def converted(value, source, to):
        if source == to:
            return value
        if "f" in (source[0], to[0]):
            return f"SAME_BITS({to}, {source}, {value})"
        return f"(({to}){value})"

    def declare_registers(self, text, used):
        kind, names = text.split(maxsplit=1)
        kind = c_type(kind[1:])
        ranged = re.fullmatch(r"(\S+)<\d+>", names)
        names = used.get(ranged[1], []) if ranged else re.findall(r"[%\w]+", names)
        self.kinds.update(dict.fromkeys(names, kind))
        return f"{kind} {', '.join(map(self.c_name, names))};" if names else ""

    def declare_variable(self, text):
        alignment, kind, name, count, values = VARIABLE.fullmatch(text).groups()
        kind = c_type(kind)
        self.kinds[name] = "array"
        alignment = max(int(alignment or width(kind) // 8), 8)
        initial = f" = {values}" if values else ""
        return f"_Alignas({alignment}) {kind} {self.c_name(name)}[{count or 1}]{initial};"


def translate_statement(scope, text, used):
    if text in "{}":
        scope.kinds = scope.kinds.new_child() if text == "{" else scope.kinds.parents
        return text
    if text.endswith(":"):
        return f"{scope.c_name(text[:-1])}:;"
    guard, opcode, rest = re.fullmatch(r"(?:@(\S+)\s+)?([^\s;]+)\s*(.*);", text, re.S).groups()
    if opcode == ".pragma":
        return ""
    if opcode == ".reg":
        return scope.declare_registers(rest.strip(), used)
    if opcode in (".local", ".param"):
        return scope.declare_variable(rest)
    code = Instruction(scope, opcode, OPERAND.findall(rest)).to_c()
    return (
        f"if ({'!' * guard.count('!')}{scope.c_name(guard.lstrip('!'))}) {{ {code} }}"
        if guard
        else code
    )


def translate_function(scope, match):
    role, result, name, parameters, directives, body = match.groups()
    names = re.findall(r"([\w$]+)(?:\[\d+\])?\s*[,)]", (result or "") + parameters)
    listed = ", ".join(f"const void *{scope.c_name(each)}" for each in names)
    head = f"static void {scope.c_name(name)}({listed})"
    if body is None:
        return [head + ";"]
    used = {}
    for register in sorted(set(re.findall(r"%[a-z]+\d+", body))):
        used.setdefault(register.rstrip("0123456789"), []).append(register)
    scope.kinds = scope.kinds.new_child(dict.fromkeys(names, "array"))
    lines = [head + " {", "u32 carry, words[4];"]
    lines += [translate_statement(scope, text, used) for text in STATEMENT.findall(body)]
    lines.append("}")
    scope.kinds = scope.kinds.parents
    if role == "entry":
        bound = re.search(r"\.maxntid (\d+)", directives)
        waits = bool(re.search(r"\b(bar|shfl|mma|ldmatrix)\.", body))
        fields = f"{scope.c_name(name)}, {bound[1] if bound else 1024}, {waits:d}"
        lines.append(f"const TranslatedKernel {name} = {{{fields}}};")
    return lines


def translate(ptx):
    ptx = re.sub(r"//.*", "", ptx)
    target = re.search(r"^\.target sm_(\d+)", ptx, re.M)[1]
    lines = ['#include "tests/cuda/ptx/machine.h"', f"const int ptx_target = {target};"]
    scope = Scope()
    for space, text in re.findall(r"^\.(global|extern \.shared) (.*);", ptx, re.M):
        if space == "global":
            lines.append("static " + scope.declare_variable(text))
        else:
            scope.kinds[VARIABLE.fullmatch(text)[3]] = "shared"
    for match in FUNCTION.finditer(ptx):
        lines += translate_function(scope, match)
    return "\n".join(lines) + "\n"
