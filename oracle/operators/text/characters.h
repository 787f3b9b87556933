// Text cells, and the classes of characters that the string operators tell apart.
#pragma once

#include "oracle/call.h"

// The cell is open if there is a rule.
Cell text_cell(Call *call, Bytes text, const Rule *open);
static inline const Rule *open_rule(Cell cell) { return cell.open ? cell.rule : NULL; }

static inline bool is_blank(uint8_t byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

// Whether any character but the space is whitespace in ASCII, in Unicode or in Python.
bool has_disputed_whitespace(Bytes text);
