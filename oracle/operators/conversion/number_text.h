// Numbers read from strings and written as strings, as Cast does it.
#pragma once

#include "oracle/call.h"

// The number that a text spells, before it is converted to `type`. It is open if Cast gives the
// text no meaning in that type.
Cell cell_from_text(Call *call, ElementType type, Cell text);

Cell cell_to_text(Call *call, ElementType type, Cell x);
