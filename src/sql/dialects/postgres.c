/* postgres.c: PostgreSQL's spelling, and the functions and types that only compute. */
#include "sql/dialect.h"

static const qr_table_function table_functions[] = {
    {"unnest", "*"},
    {"generate_series", "?"},
    {"generate_subscripts", "?"},
    {"regexp_matches", "?"},
    {"regexp_split_to_table", "?"},
    {"string_to_table", "?"},
    {"json_object_keys", "?"},
    {"jsonb_object_keys", "?"},
    {"jsonb_path_query", "?"},
    {"json_each", "key value"},
    {"json_each_text", "key value"},
    {"json_array_elements", "value"},
    {"json_array_elements_text", "value"},
    {"jsonb_each", "key value"},
    {"jsonb_each_text", "key value"},
    {"jsonb_array_elements", "value"},
    {"jsonb_array_elements_text", "value"},
    {"json_to_record", ""},
    {"json_to_recordset", ""},
    {"jsonb_to_record", ""},
    {"jsonb_to_recordset", ""},
    {NULL},
};

static const char other_operators[] =
    " || & | # << >> <<= >>= -> ->> #> #>> #- @> <@ ? ?| ?& @? @@ && "
    "&< &> -|- <-> ^@ ~ ~* !~ !~* ~~ ~~* !~~ !~~* overlaps ";

const qr_dialect qr_dialect_postgres = {
    .name = "PostgreSQL",
    .features = QR_FEATURE(CASED_ALIASES) | QR_FEATURE(FORWARD_WITH) | QR_FEATURE(USING_FIRST) |
                QR_FEATURE(ESCAPE_STRINGS) | QR_FEATURE(NESTED_COMMENTS) |
                QR_FEATURE(FOLDED_NAMES) | QR_FEATURE(WHOLE_ROWS) | QR_FEATURE(CALL_LABELS) |
                QR_FEATURE(BIT_STRINGS) | QR_FEATURE(POSTFIX_CASTS) | QR_FEATURE(TYPED_LITERALS) |
                QR_FEATURE(INTERVALS) | QR_FEATURE(KEYED_ARGUMENTS) | QR_FEATURE(ARRAYS) |
                QR_FEATURE(QUANTIFIERS) | QR_FEATURE(GROUPING_SETS) | QR_FEATURE(DISTINCT_ON) |
                QR_FEATURE(LATERAL) | QR_FEATURE(FULL_JOIN) | QR_FEATURE(FILTER) |
                QR_FEATURE(NULLS_ORDER) | QR_FEATURE(INTEGER_DIVISION) | QR_FEATURE(KEY_GROUPING) |
                QR_FEATURE(INDEXES) | QR_FEATURE(CTE_HINTS) | QR_FEATURE(CORRELATED_FROM) |
                QR_FEATURE(HASHED_SUBQUERIES),
    .name_quote = '"',
    .max_name_bytes = 63,
    .system_prefix = "pg_",
    .builtin_schema = "pg_catalog",
    .values_prefix = "column",
    .values_base = 1,
    .operators[QR_LEVEL_OTHER] = other_operators,
    .operators[QR_LEVEL_ADD] = " + - ",
    .operators[QR_LEVEL_MULTIPLY] = " * / % ",
    .operators[QR_LEVEL_POWER] = " ^ ",
    .operators[QR_LEVEL_ZONE] = " at_time_zone ",
    .loose_operators = " overlaps ",
    .matchers = " ilike like similar_to ",
    .reserved =
        " analyse analyze any array asc asymmetric authorization binary both check collate "
        "collation column concurrently constraint create current_catalog current_role "
        "current_schema current_user default deferrable desc do end fetch for foreign freeze "
        "grant ilike initially isnull leading like localtime localtimestamp notnull offset only "
        "outer overlaps placing primary recursive references returning session_user similar "
        "some symmetric system_user table tablesample to trailing unique user variadic verbose "
        "window ",
    .functions =
        " abbrev acosd acosh age area array_append array_cat array_dims array_fill array_length "
        "array_lower array_ndims array_position array_positions array_prepend array_remove "
        "array_replace array_reverse array_sort array_to_json array_to_string array_to_tsvector "
        "array_upper ascii asind asinh atan2d atand atanh bit_count bit_length bool box "
        "broadcast btrim cardinality cbrt center char_length character_length chr circle "
        "clock_timestamp convert_from convert_to cosd cosh cot cotd date date_add date_bin "
        "date_part date_subtract date_trunc daterange decode diameter difference div encode "
        "enum_first enum_last enum_range erf erfc extract factorial family float4 float8 format "
        "gcd gen_random_uuid generate_series generate_subscripts get_bit get_byte greatest "
        "grouping height host hostmask initcap int2 int4 int4range int8 int8range isempty "
        "isfinite json_array_elements json_array_elements_text json_array_length "
        "json_build_array json_build_object json_each json_each_text json_extract_path "
        "json_extract_path_text json_object json_object_keys json_strip_nulls json_typeof "
        "jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array "
        "jsonb_build_object jsonb_contains jsonb_each jsonb_each_text jsonb_exists "
        "jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_keys "
        "jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array "
        "jsonb_path_query_first jsonb_pretty jsonb_set jsonb_set_lax jsonb_strip_nulls "
        "jsonb_typeof justify_days justify_hours justify_interval lcm least left levenshtein "
        "like_escape localtime localtimestamp lower_inc lower_inf lpad make_date make_interval "
        "make_time make_timestamp make_timestamptz masklen md5 metaphone min_scale netmask "
        "network normalize now num_nonnulls num_nulls numrange octet_length overlay "
        "pg_size_pretty phraseto_tsquery plainto_tsquery point position quote_ident "
        "quote_literal quote_nullable radius random range_merge regexp_count regexp_instr "
        "regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array "
        "regexp_split_to_table regexp_substr repeat reverse right row_to_json rpad scale "
        "setweight sha224 sha256 sha384 sha512 similar_to_escape similarity sind sinh soundex "
        "split_part starts_with statement_timestamp string_to_array string_to_table strip "
        "strpos tand tanh text timeofday timezone to_ascii to_char to_date to_hex to_json "
        "to_jsonb to_number to_timestamp to_tsquery to_tsvector transaction_timestamp translate "
        "trim_array trim_scale trunc ts_headline ts_rank ts_rank_cd tsrange tstzrange "
        "tsvector_to_array unaccent unistr unnest upper_inc upper_inf websearch_to_tsquery "
        "width width_bucket word_similarity xpath xpath_exists ",
    .aggregates =
        " any_value array_agg bit_and bit_or bit_xor bool_and bool_or corr covar_pop covar_samp "
        "every json_agg json_object_agg jsonb_agg jsonb_object_agg mode percentile_cont "
        "percentile_disc range_agg range_intersect_agg regr_avgx regr_avgy regr_count "
        "regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy stddev stddev_pop "
        "stddev_samp string_agg var_pop var_samp variance ",
    .types =
        " bigint bit bool boolean box bpchar bytea char character cidr circle citext date "
        "daterange day dec decimal double float float4 float8 hour inet int int2 int4 int4range "
        "int8 int8range integer interval json jsonb jsonpath macaddr minute money month name "
        "numeric numrange point precision real regconfig second smallint text time timestamp "
        "timestamptz timetz to tsquery tsrange tstzrange tsvector unknown uuid varbit varchar "
        "varying with without xml year zone ",
    .table_functions = table_functions,
};
