SELECT name FROM tiny.nation ORDER BY 1
SELECT date_add('day', 3, orderdate), date_format(CAST(orderdate AS TIMESTAMP), '%Y-%m'), format_datetime(CAST(orderdate AS TIMESTAMP), 'yyyy'), day_of_week(orderdate), last_day_of_month(orderdate), date_parse('01/02/2024', '%d/%m/%Y'), from_iso8601_date('2024-01-02'), date('2024-01-02'), to_unixtime(CAST(orderdate AS TIMESTAMP)), from_unixtime(0), extract(DOW FROM orderdate) FROM orders ORDER BY orderkey LIMIT 3
SELECT approx_distinct(regionkey), approx_percentile(nationkey, 0.5), arbitrary(1), min_by(name, nationkey), every(true) FROM nation
SELECT regionkey, listagg(name, ', ') WITHIN GROUP (ORDER BY name), array_join(array_sort(array_agg(name)), '/'), cardinality(map_agg(nationkey, name)) FROM nation GROUP BY 1 ORDER BY 1
SELECT name, n, i FROM nation CROSS JOIN UNNEST(ARRAY[5, 6]) WITH ORDINALITY AS t (n, i) ORDER BY 1, 2
SELECT k, v FROM UNNEST(MAP(ARRAY['a'], ARRAY[1])) AS t (k, v)
SELECT d FROM UNNEST(sequence(DATE '2024-01-01', DATE '2024-01-03', INTERVAL '1' DAY)) t (d) ORDER BY 1
SELECT transform(ARRAY[1, 2], x -> x + regionkey), filter(ARRAY[1, 2], x -> x > 1), reduce(ARRAY[1, 2], 0, (s, x) -> s + x, s -> s), element_at(split(name, 'A'), -1), contains(ARRAY[1], regionkey) FROM nation ORDER BY nationkey
SELECT json_extract_scalar('{"a": 1}', '$.a'), json_format(JSON '[1]'), json_array_length('[1, 2]')
SELECT try(1 / regionkey), DECIMAL '1.50', REAL '0.1', X'00', typeof(name), format('%s', name), strpos(name, 'A'), regexp_like(name, 'A$'), truncate(1.5), mod(nationkey, 3) FROM nation ORDER BY nationkey
SELECT regionkey FROM nation ORDER BY regionkey FETCH FIRST 2 ROWS WITH TIES
SELECT INTERVAL '1-2' YEAR TO MONTH, DATE '2024-03-01' - DATE '2024-01-01', CAST(orderdate AS TIMESTAMP(3) WITH TIME ZONE) FROM orders ORDER BY orderkey LIMIT 1
SELECT first_value(nullif(regionkey, 0)) IGNORE NULLS OVER (ORDER BY nationkey) FROM nation ORDER BY nationkey
SELECT name FROM tpch.tiny.nation ORDER BY 1
SELECT CAST(ROW(1, 'a') AS ROW(n INTEGER, word VARCHAR)).word, CAST(ARRAY[1] AS ARRAY(VARCHAR))
SELECT r.n FROM (SELECT CAST(ROW(1) AS ROW(n INTEGER)) AS r)
