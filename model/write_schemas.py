"""Write the installed onnx package's operator schemas as the C table of model/schema.h."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import onnx
from onnx import AttributeProto, TensorProto, helper
from onnx.defs import OpSchema

FORMS = ["tensor({})", "seq(tensor({}))", "optional(tensor({}))", "optional(seq(tensor({})))"]


def array(c_type: str, items: Iterable[str]) -> str:
    """A pointer and a count."""
    listed = list(items)
    if not listed:
        return "{0}"
    return f"{{(const {c_type}[]){{{', '.join(listed)}}}, {len(listed)}}}"


def text(value: bytes) -> str:
    return f"{{(const uint8_t *){json.dumps(value.decode())}, {len(value)}}}"


def default(proto: AttributeProto) -> str:
    fields: dict[int, str] = {
        AttributeProto.UNDEFINED: "",
        AttributeProto.INT: f".integer = {proto.i}",
        AttributeProto.FLOAT: f".real = {proto.f.hex()}F",
        AttributeProto.STRING: f".text = {text(proto.s)}",
        AttributeProto.INTS: f".integers = {array('int64_t', map(str, proto.ints))}",
        AttributeProto.STRINGS: f".texts = {array('Bytes', map(text, proto.strings))}",
    }
    return fields[proto.type]


def member_name(member: object) -> str:
    """Of an enumeration, whose type stubs do not say that it is one."""
    return str(member).rpartition(".")[2].upper()


def attribute(declared: OpSchema.Attribute) -> str:
    value = default(declared.default_value)
    kind = AttributeProto.AttributeType.Value(member_name(declared.type))
    return (
        f'{{{{"{declared.name}", {kind}, {value}}}, {int(bool(value))}, {int(declared.required)}}}'
    )


def constraint(allowed: Iterable[str]) -> str:
    sets = [0] * len(FORMS)
    for spelling in allowed:
        element = re.findall(r"\w+", spelling)[-1]
        for index, form in enumerate(FORMS):
            if spelling == form.format(element):
                sets[index] |= 1 << TensorProto.DataType.Value(element.upper())
    return f"{{{', '.join(map(hex, sets))}}}"


def schema_row(schema: OpSchema, op_index: int) -> str:
    allowed = {p.type_str: p.types for p in [*schema.inputs, *schema.outputs]}

    def parameter(formal: OpSchema.FormalParameter) -> str:
        return (
            f'{{"{formal.name}", ARITY_{member_name(formal.option)}, '
            f"{int(formal.is_homogeneous)}, {list(allowed).index(formal.type_str)}}}"
        )

    constraints = ", ".join(map(constraint, allowed.values()))
    fields = [
        f'"{schema.name}"',
        op_index,
        schema.since_version,
        int(schema.deprecated),
        schema.min_input,
        schema.max_input,
        schema.min_output,
        schema.max_output,
        array("Parameter", map(parameter, schema.inputs)),
        array("Parameter", map(parameter, schema.outputs)),
        array("AttributeSchema", (attribute(a) for _, a in sorted(schema.attributes.items()))),
        f"(const TypeConstraint[MAX_CONSTRAINTS]){{{constraints}}}",
    ]
    return f"{{{', '.join(map(str, fields))}}},\n"


def main() -> None:
    schemas = [s for s in onnx.defs.get_all_schemas_with_history() if not s.domain]
    schemas.sort(key=lambda schema: (schema.name, schema.since_version))
    names = sorted({schema.name for schema in schemas})
    newest = onnx.defs.onnx_opset_version()
    ir_versions = [
        min((row[1] for row in helper.VERSION_TABLE if row[2] >= opset), default=onnx.IR_VERSION)
        for opset in range(newest + 1)
    ]
    rows = "".join(schema_row(schema, names.index(schema.name)) for schema in schemas)
    Path(sys.argv[1]).write_text(
        '#include "model/schema.h"\n'
        f"const Schema SCHEMAS[] = {{\n{rows}}};\n"
        f"const size_t SCHEMA_COUNT = {len(schemas)};\n"
        f"const int SCHEMA_OPERATOR_COUNT = {len(names)}, NEWEST_OPSET = {newest};\n"
        f"const int IR_VERSIONS[] = {{{', '.join(map(str, ir_versions))}}};\n"
        f'_Static_assert({len(names)} <= MAX_OPERATORS, "raise MAX_OPERATORS");\n'
    )


if __name__ == "__main__":
    main()
