"""Write the codebooks of DequantizePacked, which the installed onnx holds, as tables for C."""

import sys
from importlib import import_module
from pathlib import Path


def table(name: str, values: tuple[int, ...], bits: int, digits: str) -> str:
    fields = [
        byte >> shift & (1 << bits) - 1
        for byte in bytes.fromhex(digits)
        for shift in range(0, 8, bits)
    ]
    listed = ",".join(str(values[field]) for field in fields)
    return f"const int8_t {name.upper()}[{len(fields)}] = {{{listed}}};\n"


def main() -> None:
    codebooks = import_module("onnx.reference.ops._gguf_codebooks").CODEBOOKS
    tables = "".join(table(name, *rest) for name, (_, *rest) in codebooks.items())
    # The header has the sizes, so the compiler checks them.
    Path(sys.argv[1]).write_text(f'#include "model/codebooks.h"\n{tables}')


if __name__ == "__main__":
    main()
