"""Compile the regression cases into the program: embed_cases.py OUTPUT.c DEPFILE FOLDER"""

import base64
import sys
from pathlib import Path

import onnx


def with_inputs(folder: Path) -> bytes:
    """The model, with the inputs of its first data set in its metadata, as in model/case.c."""
    model = onnx.load(folder / "model.onnx")
    if not any(entry.key.startswith("harness.input.") for entry in model.metadata_props):
        given = {tensor.name for tensor in model.graph.initializer}
        for index, name in enumerate(v.name for v in model.graph.input if v.name not in given):
            message = (folder / f"test_data_set_0/input_{index}.pb").read_bytes()
            model.metadata_props.add(
                key=f"harness.input.0.{name}", value=base64.b64encode(message).decode()
            )
    return bytes(model.SerializeToString())


def main() -> None:
    output, depfile, root = map(Path, sys.argv[1:])
    entries = []
    for model in sorted(root.rglob("model.onnx")):
        content = with_inputs(model.parent)
        values = ",".join(map(str, content))
        name = model.parent.relative_to(root)
        entries.append(f'{{"{name}", {{(const uint8_t[]){{{values}}}, {len(content)}}}}},\n')
    head = '#include "corpus/shipped.h"\nconst EmbeddedFile SHIPPED_CASES[] = {\n'
    output.write_text(f"{head}{''.join(entries)}{{0}}}};\n")
    paths = (str(path).replace(" ", "\\ ") for path in [root, *root.rglob("*")])
    depfile.write_text(f"{output}: {' '.join(paths)}\n")


if __name__ == "__main__":
    main()
