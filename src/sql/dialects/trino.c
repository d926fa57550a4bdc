/* trino.c: Trino's spelling, and the functions that only compute. */
#include "sql/dialect.h"

static const qr_table_function table_functions[] = {
    {"unnest", "*"},
    {NULL},
};

const qr_dialect qr_dialect_trino = {
    .name = "Trino",
    .features = QR_FEATURE(USING_FIRST) | QR_FEATURE(ALIASES_IN_SORTS) | QR_FEATURE(FIELDS) |
                QR_FEATURE(OFFSET_FIRST) | QR_FEATURE(TRY_CAST) | QR_FEATURE(TYPED_LITERALS) |
                QR_FEATURE(INTERVALS) | QR_FEATURE(KEYED_ARGUMENTS) | QR_FEATURE(ARRAYS) |
                QR_FEATURE(LAMBDAS) | QR_FEATURE(QUANTIFIERS) | QR_FEATURE(GROUPING_SETS) |
                QR_FEATURE(LATERAL) | QR_FEATURE(FULL_JOIN) | QR_FEATURE(FILTER) |
                QR_FEATURE(NULLS_ORDER) | QR_FEATURE(INTEGER_DIVISION) |
                QR_FEATURE(LOCAL_VIEW_NAMES) | QR_FEATURE(FRAGILE_CTES),
    .name_quote = '"',
    .barrier_limit = "9223372036854775807",
    .values_prefix = "_col",
    .operators[QR_LEVEL_OTHER] = " || ",
    .operators[QR_LEVEL_ADD] = " + - ",
    .operators[QR_LEVEL_MULTIPLY] = " * / % ",
    .operators[QR_LEVEL_ZONE] = " at_time_zone ",
    .matchers = " like ",
    .reserved =
        " alter array auto by constraint create cube current_catalog current_path current_role "
        "current_schema current_user deallocate delete describe drop end escape execute extract "
        "for grouping insert interval json_array json_exists json_object json_query json_table "
        "json_value like listagg localtime localtimestamp normalize outer prepare recursive "
        "rollup skip table trim uescape unnest ",
    .functions =
        " all_match any_match array_distinct array_except array_first array_histogram "
        "array_intersect array_join array_last array_max array_min array_position array_remove "
        "array_sort array_union arrays_overlap at_timezone bar beta_cdf bit_count bitwise_and "
        "bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor cardinality "
        "cbrt chr codepoint combinations contains contains_sequence cosh cosine_similarity "
        "crc32 current_timezone date date_add date_diff date_format date_parse date_trunc day "
        "day_of_month day_of_week day_of_year dow doy e element_at extract filter flatten "
        "format format_datetime format_number from_base from_base64 from_hex from_iso8601_date "
        "from_iso8601_timestamp from_unixtime from_utf8 greatest grouping hamming_distance hour "
        "human_readable_seconds if infinity inverse_normal_cdf is_finite is_infinite "
        "is_json_scalar is_nan json_array json_array_contains json_array_get json_array_length "
        "json_exists json_extract json_extract_scalar json_format json_parse json_query "
        "json_size json_value last_day_of_month least levenshtein_distance localtime "
        "localtimestamp log2 lpad luhn_check map map_concat map_entries map_filter "
        "map_from_entries map_keys map_values map_zip_with md5 millisecond minute month "
        "multimap_from_entries nan ngrams none_match normal_cdf normalize now parse_datetime "
        "parse_duration position quarter rand random reduce regexp_count regexp_extract "
        "regexp_extract_all regexp_like regexp_position regexp_replace regexp_split repeat "
        "reverse rpad second sequence sha1 sha256 sha512 shuffle sinh slice soundex split "
        "split_part split_to_map starts_with strpos tanh timezone_hour timezone_minute to_base "
        "to_base64 to_char to_date to_hex to_iso8601 to_milliseconds to_timestamp to_unixtime "
        "to_utf8 transform transform_keys transform_values translate trim_array truncate try "
        "typeof url_decode url_encode url_extract_fragment url_extract_host "
        "url_extract_parameter url_extract_path url_extract_port url_extract_protocol "
        "url_extract_query uuid week week_of_year width_bucket with_timezone word_stem xxhash64 "
        "year year_of_week yow zip zip_with ",
    .aggregates =
        " any_value approx_distinct approx_most_frequent approx_percentile approx_set arbitrary "
        "array_agg bitwise_and_agg bitwise_or_agg bool_and bool_or checksum corr count_if "
        "covar_pop covar_samp every geometric_mean histogram kurtosis listagg map_agg map_union "
        "max_by min_by multimap_agg numeric_histogram reduce_agg regr_intercept regr_slope "
        "skewness stddev stddev_pop stddev_samp var_pop var_samp variance ",
    .types =
        " array bigint boolean char date day decimal double hour int integer interval ipaddress "
        "json map minute month precision real row second smallint time timestamp tinyint to "
        "uuid varbinary varchar with without year zone ",
    .table_functions = table_functions,
};
