// Motifs: the patterns that optimizers look for, as data. docs/extending.md gives the language.
#pragma once

#include "generator/values.h"
#include "model/graph.h"

enum { USUAL_WEIGHT = 100 }; // of a motif or an operator

typedef enum {
    TERM_EITHER,   // a | b
    TERM_CALL,     // Op|Op<attributes>(operands)
    TERM_NAME,     // x, or x.1 and x#1 for an operand and a result of the node that made x
    TERM_LEAF,     // any<words>[dims], const..., input...
    TERM_NUMBER,   // 0.5
    TERM_TEXT,     // "edge"
    TERM_LIST,     // [0, -1, H*D]
    TERM_DRAWN,    // _
    TERM_OMITTED,  // -
    TERM_WANTED,   // ? in a list: the shape that the consumer asks for
    TERM_SYMBOL,   // H in a list: an extent that is drawn once for the motif
    TERM_EXTENT,   // x@-1 in a list
    TERM_SHAPE,    // x@* in a list
    TERM_CHANNELS, // x@c in a list: C, 1, ..., 1
    TERM_PRODUCT,  // H*D in a list
} TermKind;

typedef enum { LEAF_ANY, LEAF_CONSTANT, LEAF_INPUT } LeafKind;

typedef struct Term {
    TermKind kind;
    const char *label; // of a statement or an attribute
    const char *name;
    double number; // also the index after a dot or an at sign
    enum { ITSELF, ITS_OPERAND, ITS_RESULT } indexed;
    bool open_ended; // a call that ends in "...", or a leaf without dims
    Names ops;
    LeafKind leaf;
    TypeSet types;
    Domain domain;
    LIST(struct Term) parts, attributes;
} Term;

typedef LIST(Term) Terms;

typedef struct {
    const char *name;
    uint32_t weight;
    Terms statements;
    int oldest_opset, newest_opset; // 0 if any will do
    bool whole;                     // it starts its case, whose results may then blur
} Motif;

typedef LIST(Motif) Motifs;

// The built-in motifs, and then those of the files.
MUST_CHECK bool motifs_load(Arena *arena, Names files, Motifs *motifs, Error *error);

MUST_CHECK bool motifs_add_file(Arena *arena, const char *path, Motifs *motifs, Error *error);

MUST_CHECK bool term_parse(Arena *arena, const char *text, Names known, Term *term, Error *error);

// `words` are terms that stand in for their labels. `known` are the names that have a value.
MUST_CHECK bool statement_parse(Arena *arena, const char *text, Terms words, Names known,
                                Term *statement, Error *error);
