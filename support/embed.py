"""Compile files into the program: embed.py OUTPUT.c ARRAY_NAME FILE...

The array holds an EmbeddedFile for each file, and ends with one that has no name.
"""

import sys
from pathlib import Path


def entry(path: Path) -> str:
    content = path.read_bytes()
    values = ",".join(map(str, content + b"\0"))
    return f'{{"{path.name}", {{(const uint8_t[]){{{values}}}, {len(content)}}}}},\n'


def main() -> None:
    output, name, *files = sys.argv[1:]
    entries = "".join(entry(Path(file)) for file in files)
    Path(output).write_text(
        f'#include "support/files.h"\nconst EmbeddedFile {name}[] = {{\n{entries}{{0}}}};\n'
    )


if __name__ == "__main__":
    main()
