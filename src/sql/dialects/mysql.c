/* mysql.c: the spelling of MySQL and MariaDB, and the functions that only compute. */
#include "sql/dialect.h"

static const qr_table_function table_functions[] = {
    {NULL},
};

const qr_dialect qr_dialect_mysql = {
    .name = "MySQL",
    .features = QR_FEATURE(CASED_ALIASES) | QR_FEATURE(DEEP_QUALIFIERS) |
                QR_FEATURE(RECURSIVE_ARMS) | QR_FEATURE(USING_FIRST) | QR_FEATURE(BACKTICKS) |
                QR_FEATURE(DOUBLE_QUOTE_TEXT) | QR_FEATURE(BACKSLASH_ESCAPES) |
                QR_FEATURE(HASH_COMMENTS) | QR_FEATURE(HEX_NUMBERS) | QR_FEATURE(BIT_STRINGS) |
                QR_FEATURE(ALIASES_IN_GROUPS) | QR_FEATURE(ALIASES_IN_SORTS) |
                QR_FEATURE(TEXT_LABELS) | QR_FEATURE(LOGIC_SYMBOLS) | QR_FEATURE(BARE_JOINS) |
                QR_FEATURE(TYPED_LITERALS) | QR_FEATURE(INTERVALS) | QR_FEATURE(INTERVAL_AMOUNTS) |
                QR_FEATURE(KEYED_ARGUMENTS) | QR_FEATURE(UNIT_ARGUMENTS) | QR_FEATURE(QUANTIFIERS) |
                QR_FEATURE(LATERAL) | QR_FEATURE(LOOSE_TYPES) | QR_FEATURE(INDEXES) |
                QR_FEATURE(FRAGILE_CTES) | QR_FEATURE(ALIASES_IN_WINDOWS),
    .name_quote = '`',
    .max_label_bytes = 255,
    .no_limit = "18446744073709551615",
    .values_prefix = "column_",
    .operators[QR_LEVEL_XOR] = " xor ",
    .operators[QR_LEVEL_OTHER] = " | ",
    .operators[QR_LEVEL_BIT_AND] = " & ",
    .operators[QR_LEVEL_SHIFT] = " << >> ",
    .operators[QR_LEVEL_ADD] = " + - ",
    .operators[QR_LEVEL_MULTIPLY] = " * / % div mod ",
    .operators[QR_LEVEL_POWER] = " ^ ",
    .operators[QR_LEVEL_ZONE] = " -> ->> ",
    .matchers = " like regexp rlike sounds_like ",
    .reserved =
        " accessible add alter analyze any asc asensitive before bigint binary blob both by call "
        "cascade change char character check collate column condition constraint continue "
        "convert create cube cume_dist current_role current_user cursor database databases "
        "day_hour day_microsecond day_minute day_second dec decimal declare default delayed "
        "delete delete_domain_id dense_rank desc describe deterministic distinctrow div "
        "do_domain_ids double drop dual each elseif empty enclosed escaped exit explain fetch "
        "first_value float float4 float8 for force foreign fulltext function generated get "
        "grant grouping groups high_priority hour_microsecond hour_minute hour_second if ignore "
        "ignore_domain_ids index infile inout insensitive insert int int1 int2 int3 int4 int8 "
        "integer interval io_after_gtids io_before_gtids iterate json_table key keys kill lag "
        "last_value lead leading leave like linear lines load localtime localtimestamp lock "
        "long longblob longtext loop low_priority manual master_bind master_demote_to_replica "
        "master_demote_to_slave master_ssl_verify_server_cert match maxvalue mediumblob "
        "mediumint mediumtext middleint minute_microsecond minute_second mod modifies "
        "no_write_to_binlog nth_value ntile numeric of offset optimize optimizer_costs option "
        "optionally out outer outfile over page_checksum parallel parse_vcol_expr partition "
        "percent_rank portion precision primary procedure purge qualify range rank read "
        "read_write reads real recursive ref_system_id references regexp release rename repeat "
        "replace require resignal restrict return returning revoke rlike rollup row row_number "
        "rownum rows schema schemas second_microsecond sensitive separator set show signal "
        "smallint some spatial specific sql sql_big_result sql_buffer_result sql_cache "
        "sql_calc_found_rows sql_no_cache sql_small_result sqlexception sqlstate sqlwarning ssl "
        "starting stats_auto_recalc stats_persistent stats_sample_pages stored straight_join "
        "system table tablesample terminated tinyblob tinyint tinytext to trailing trigger undo "
        "unique unlock unsigned update usage use utc_date utc_time utc_timestamp varbinary "
        "varchar varcharacter varying virtual while window write xor year_month zerofill ",
    .functions =
        " add_months adddate addtime ascii bin bin_to_uuid bit_count bit_length char char_length "
        "character_length chr conv convert convert_tz cot crc32 curdate curtime date date_add "
        "date_format date_sub datediff day dayname dayofmonth dayofweek dayofyear elt "
        "export_set extract field find_in_set format from_base64 from_days from_unixtime "
        "get_format greatest grouping hex hour if ifnull inet6_aton inet6_ntoa inet_aton "
        "inet_ntoa insert instr is_ipv4 is_ipv6 isnull json_array json_array_append "
        "json_array_insert json_compact json_contains json_contains_path json_depth "
        "json_detailed json_equals json_exists json_extract json_insert json_keys json_length "
        "json_merge json_merge_patch json_merge_preserve json_object json_overlaps json_pretty "
        "json_query json_quote json_remove json_replace json_search json_set json_type "
        "json_unquote json_valid json_value last_day lcase least left lengthb localtime "
        "localtimestamp locate log2 lpad make_set makedate maketime md5 microsecond mid minute "
        "month monthname natural_sort_key now nvl nvl2 oct octet_length ord period_add "
        "period_diff point position quarter quote rand regexp_instr regexp_like regexp_replace "
        "regexp_substr repeat reverse right rpad sec_to_time second sha sha1 sha2 soundex space "
        "st_area st_asgeojson st_astext st_contains st_distance st_distance_sphere "
        "st_geomfromtext st_within st_x st_y str_to_date strcmp subdate substring_index subtime "
        "sysdate time time_format time_to_sec timediff timestamp timestampadd timestampdiff "
        "to_base64 to_char to_days to_seconds truncate ucase unhex unix_timestamp utc_date "
        "utc_time utc_timestamp uuid uuid_to_bin week weekday weekofyear year yearweek ",
    .aggregates =
        " any_value bit_and bit_or bit_xor group_concat json_arrayagg json_objectagg std stddev "
        "stddev_pop stddev_samp var_pop var_samp variance ",
    .window_functions = " median percentile_cont percentile_disc ",
    .types =
        " ascii binary char character charset date datetime dec decimal double float int integer "
        "json latin1 nchar precision real set signed time unsigned utf8 utf8mb3 utf8mb4 varchar "
        "year ",
    .table_functions = table_functions,
};
