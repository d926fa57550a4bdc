/* duckdb.c: DuckDB's spelling, and the functions that only compute.
 *
 * list_aggregate is left out because it calls a function that is named in a string.
 */
#include "sql/dialect.h"

static const qr_table_function table_functions[] = {
    {"generate_series", "generate_series"},
    {"range", "range"},
    {"unnest", "unnest"},
    {"json_each", "key value type atom id parent fullkey path", " json root "},
    {"json_tree", "key value type atom id parent fullkey path", " json root "},
    {NULL},
};

const qr_dialect qr_dialect_duckdb = {
    .name = "DuckDB",
    .features = QR_FEATURE(DEEP_QUALIFIERS) | QR_FEATURE(ESCAPE_STRINGS) |
                QR_FEATURE(NESTED_COMMENTS) | QR_FEATURE(ALIASES_IN_WHERE) |
                QR_FEATURE(ALIASES_IN_GROUPS) | QR_FEATURE(ALIASES_IN_SORTS) |
                QR_FEATURE(ALIASES_IN_ITEMS) | QR_FEATURE(IMPLICIT_LATERAL) |
                QR_FEATURE(REPEATED_ALIASES) | QR_FEATURE(WHOLE_ROWS) | QR_FEATURE(FIELDS) |
                QR_FEATURE(TEXT_LABELS) | QR_FEATURE(BIT_STRINGS) | QR_FEATURE(POSTFIX_CASTS) |
                QR_FEATURE(TRY_CAST) | QR_FEATURE(TYPED_LITERALS) | QR_FEATURE(INTERVALS) |
                QR_FEATURE(INTERVAL_AMOUNTS) | QR_FEATURE(KEYED_ARGUMENTS) | QR_FEATURE(ARRAYS) |
                QR_FEATURE(LAMBDAS) | QR_FEATURE(QUANTIFIERS) | QR_FEATURE(GROUPING_SETS) |
                QR_FEATURE(DISTINCT_ON) | QR_FEATURE(LATERAL) | QR_FEATURE(FULL_JOIN) |
                QR_FEATURE(FILTER) | QR_FEATURE(NULLS_ORDER) | QR_FEATURE(FRIENDLY_SQL) |
                QR_FEATURE(LOCAL_VIEW_NAMES) | QR_FEATURE(CTE_HINTS) | QR_FEATURE(FRAGILE_CTES),
    .name_quote = '"',
    .builtin_schema = "system.main",
    .values_prefix = "col",
    .operators[QR_LEVEL_OTHER] = " || & | << >> -> ->> @> <@ && <-> ^@ ~ !~ ~~ ~~* !~~ !~~* ",
    .operators[QR_LEVEL_ADD] = " + - ",
    .operators[QR_LEVEL_MULTIPLY] = " * / // % ",
    .operators[QR_LEVEL_POWER] = " ^ ** ",
    .operators[QR_LEVEL_ZONE] = " at_time_zone ",
    .loose_operators = " -> ->> ",
    .matchers = " glob ilike like similar_to ",
    .row_ids = " rowid ",
    .reserved =
        " analyse analyze anti any array asc asof asymmetric at authorization binary both by "
        "check collate collation column columns concurrently constraint create current_catalog "
        "current_role current_schema current_user default deferrable desc describe do end fetch "
        "for foreign freeze generated glob grant ilike initially isnull lambda leading like "
        "localtime localtimestamp map notnull offset only outer overlaps pivot pivot_longer "
        "pivot_wider placing positional primary qualify recursive references returning semi "
        "session_user show similar some struct summarize symmetric system_user table "
        "tablesample to trailing try_cast unique unpack unpivot user variadic verbose window ",
    .functions =
        " acosh add age apply array_append array_apply array_cat array_concat array_contains "
        "array_cosine_similarity array_distance array_distinct array_dot_product array_extract "
        "array_filter array_has array_has_all array_has_any array_indexof array_intersect "
        "array_length array_pop_back array_pop_front array_position array_prepend array_reduce "
        "array_resize array_reverse array_reverse_sort array_select array_slice array_sort "
        "array_to_json array_to_string array_transform array_unique array_value array_where "
        "array_zip ascii asinh atanh bar base64 bin bit_count bit_length cardinality cbrt "
        "century char_length character_length chr contains cosh cot current_localtime "
        "current_localtimestamp damerau_levenshtein date date_add date_diff date_part date_sub "
        "date_trunc datediff datepart datesub datetrunc day dayname dayofmonth dayofweek "
        "dayofyear days_in_month decade decode divide editdist3 element_at encode ends_with "
        "enum_code enum_first enum_last enum_range epoch epoch_ms epoch_ns epoch_us era even "
        "extract factorial fdiv filter flatten fmod format format_bytes from_base64 from_hex "
        "from_json gamma gcd gen_random_uuid generate_series generate_subscripts "
        "get_current_timestamp greatest grouping grouping_id hamming hash hex hour if ifnull "
        "ilike_escape instr isfinite isinf isnan isodow isoyear jaccard jaro_similarity "
        "jaro_winkler_similarity json json_array json_array_length json_contains json_exists "
        "json_extract json_extract_path json_extract_path_text json_extract_string json_keys "
        "json_merge_patch json_object json_pretty json_quote json_structure json_transform "
        "json_type json_valid json_value julian last_day lcase lcm least left len levenshtein "
        "lgamma like_escape list_any_value list_append list_apply list_avg list_bool_and "
        "list_bool_or list_cat list_concat list_contains list_cosine_similarity list_count "
        "list_distance list_distinct list_dot_product list_element list_extract list_filter "
        "list_first list_grade_up list_has list_has_all list_has_any list_indexof "
        "list_intersect list_last list_max list_median list_min list_mode list_pack "
        "list_position list_prepend list_product list_reduce list_resize list_reverse "
        "list_reverse_sort list_select list_slice list_sort list_stddev_pop list_stddev_samp "
        "list_string_agg list_sum list_transform list_unique list_value list_var_pop "
        "list_var_samp list_where list_zip localtime localtimestamp log2 lpad make_date "
        "make_time make_timestamp make_timestamp_ms make_timestamptz map map_concat "
        "map_contains map_entries map_extract map_from_entries map_keys map_values md5 "
        "microsecond millennium millisecond minute month monthname multiply nanosecond "
        "nfc_normalize not_ilike_escape not_like_escape now octet_length ord overlay "
        "parse_dirname parse_filename parse_path position prefix printf quarter random range "
        "reduce regexp_escape regexp_extract regexp_extract_all regexp_full_match "
        "regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table repeat "
        "reverse right round_even row_to_json rpad second sha1 sha256 signbit sinh split "
        "split_part starts_with str_split str_split_regex strftime string_split "
        "string_split_regex string_to_array strip_accents strlen strpos strptime struct_extract "
        "struct_insert struct_keys struct_pack subtract suffix tanh time_bucket timezone "
        "timezone_hour timezone_minute to_base64 to_days to_hex to_hours to_json "
        "to_microseconds to_milliseconds to_minutes to_months to_quarters to_seconds "
        "to_timestamp to_weeks to_years today transaction_timestamp translate trunc try "
        "try_strptime typeof ucase unhex unicode union_extract union_tag unnest url_decode "
        "url_encode uuid week weekday weekofyear xor year yearweek ",
    .aggregates =
        " any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max "
        "arg_max_null arg_min arg_min_null argmax argmin array_agg bit_and bit_or bit_xor "
        "bitstring_agg bool_and bool_or corr count_if count_star countif covar_pop covar_samp "
        "entropy favg first fsum geomean geometric_mean group_concat histogram json_group_array "
        "json_group_object kahan_sum kurtosis kurtosis_pop last list listagg mad max_by mean "
        "median min_by mode percentile_cont percentile_disc product quantile quantile_cont "
        "quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope "
        "regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop "
        "stddev_samp string_agg var_pop var_samp variance wavg weighted_avg ",
    .window_functions = " fill rank_dense ",
    .types =
        " bigint bit blob bool boolean bpchar bytea char character date datetime day dec decimal "
        "double float float4 float8 hour hugeint int int1 int16 int2 int32 int4 int64 int8 "
        "integer interval json long map minute month numeric precision real second short signed "
        "smallint string struct text time timestamp timestamp_ms timestamp_ns timestamp_s "
        "timestamptz timetz tinyint to ubigint uhugeint uinteger usmallint utinyint uuid "
        "varchar varying with without year zone ",
    .collations = " binary c nfc noaccent nocase posix ",
    .table_functions = table_functions,
};
