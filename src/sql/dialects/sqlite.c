/* sqlite.c: SQLite's spelling, and the functions that only compute. */
#include "sql/dialect.h"

static const qr_table_function table_functions[] = {
    {"json_each", "key value type atom id parent fullkey path", " json root "},
    {"json_tree", "key value type atom id parent fullkey path", " json root "},
    {"generate_series", "value", " start stop step "},
    {NULL},
};

const qr_dialect qr_dialect_sqlite = {
    .name = "SQLite",
    .features = QR_FEATURE(DEEP_QUALIFIERS) | QR_FEATURE(RECURSIVE_ARMS) | QR_FEATURE(BACKTICKS) |
                QR_FEATURE(BRACKET_NAMES) | QR_FEATURE(DOUBLE_QUOTE_BOTH) |
                QR_FEATURE(HEX_NUMBERS) | QR_FEATURE(ALIASES_IN_WHERE) |
                QR_FEATURE(ALIASES_IN_GROUPS) | QR_FEATURE(ALIASES_IN_SORTS) |
                QR_FEATURE(OPEN_WITH) | QR_FEATURE(FLAT_JOINS) | QR_FEATURE(REPEATED_ALIASES) |
                QR_FEATURE(TEXT_LABELS) | QR_FEATURE(FLAT_SETS) | QR_FEATURE(FLAT_PREDICATES) |
                QR_FEATURE(BARE_JOINS) | QR_FEATURE(FULL_JOIN) | QR_FEATURE(FILTER) |
                QR_FEATURE(NULLS_ORDER) | QR_FEATURE(LOOSE_TYPES) | QR_FEATURE(LEFT_COLLATION) |
                QR_FEATURE(INTEGER_DIVISION) | QR_FEATURE(INDEXES) | QR_FEATURE(CTE_HINTS) |
                QR_FEATURE(CORRELATED_FROM),
    .name_quote = '"',
    .no_limit = "-1",
    .values_prefix = "column",
    .values_base = 1,
    .operators[QR_LEVEL_OTHER] = " & | << >> ",
    .operators[QR_LEVEL_ADD] = " + - ",
    .operators[QR_LEVEL_MULTIPLY] = " * / % ",
    .operators[QR_LEVEL_POWER] = " || -> ->> ",
    .matchers = " glob like match regexp ",
    .row_ids = " _rowid_ oid rowid ",
    .reserved =
        " add alter autoincrement check collate commit constraint create default deferrable "
        "delete drop escape foreign index indexed insert isnull nothing notnull outer primary "
        "raise recursive references returning set table to transaction unique update ",
    .functions =
        " acosh asinh atanh char cosh date datetime format glob hex if ifnull iif instr json "
        "json_array json_array_length json_error_position json_extract json_insert json_object "
        "json_patch json_pretty json_quote json_remove json_replace json_set json_type "
        "json_valid jsonb jsonb_array jsonb_extract jsonb_object julianday like likelihood "
        "likely log2 octet_length printf quote random sinh soundex strftime tanh time timediff "
        "trunc typeof unhex unicode unistr unixepoch unlikely ",
    .aggregates =
        " group_concat json_group_array json_group_object jsonb_group_array jsonb_group_object "
        "string_agg total ",
    .collations = " binary nocase rtrim ",
    .table_functions = table_functions,
};
