FROM nation ORDER BY nationkey
FROM nation SELECT name ORDER BY 1
SELECT returnflag, count(*) FROM lineitem GROUP BY ALL ORDER BY ALL
SELECT * EXCLUDE (name) FROM nation ORDER BY nationkey
SELECT * REPLACE (lower(name) AS name) FROM nation ORDER BY nationkey
SELECT custkey, orderkey FROM orders QUALIFY row_number() OVER (PARTITION BY custkey ORDER BY totalprice DESC) = 1 ORDER BY 1
SELECT DISTINCT ON (regionkey) regionkey, name FROM nation ORDER BY regionkey, name DESC
SELECT totalprice * 2 AS twice, twice + 1 FROM orders WHERE twice > 100 ORDER BY orderkey LIMIT 3
SELECT orderkey::VARCHAR, totalprice::INT, '2024-01-01'::DATE + 3, orderkey // 2, 2 ** 3, 2 ^ 3 FROM orders ORDER BY orderkey LIMIT 3
SELECT name FROM nation WHERE name ILIKE '%ia' OR name SIMILAR TO 'B.*' OR name ~ 'C.*' OR name GLOB 'D*' ORDER BY 1
SELECT strftime(orderdate, '%Y-%m'), strptime('01/02/2024', '%d/%m/%Y'), date_part('dow', orderdate), monthname(orderdate), dayname(orderdate), last_day(orderdate), epoch(orderdate) FROM orders ORDER BY orderkey LIMIT 3
SELECT orderdate + INTERVAL 3 DAY, orderdate - INTERVAL '1 year 2 months', orderdate + INTERVAL (custkey) DAY, datediff('month', orderdate, DATE '2000-01-01'), age(DATE '2000-01-01', orderdate), date_add(orderdate, INTERVAL 1 MONTH), make_date(2024, 1, 2) FROM orders ORDER BY orderkey LIMIT 3
SELECT median(totalprice), quantile_cont(totalprice, 0.9), arg_max(orderkey, totalprice), stddev(custkey) > 0, corr(custkey, orderkey) < 2, count(), first(orderkey ORDER BY orderkey), any_value(1) FROM orders
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY totalprice) FROM orders
SELECT regionkey, string_agg(name, ', ' ORDER BY name), list(nationkey ORDER BY nationkey), list_sort(list(DISTINCT regionkey)) FROM nation GROUP BY 1 ORDER BY 1
SELECT [1, 2, 3], [1, 2, 3][2:3], name[1:2], len([1]), list_contains([1, 2], regionkey), string_split(name, 'A')[1] FROM nation ORDER BY nationkey
SELECT {'a': 1, 'b': name}, struct_pack(n := nationkey).n FROM nation ORDER BY nationkey
SELECT s.a, t.s.b FROM (SELECT {'a': 1, 'b': 2} AS s) t
SELECT list_transform([1, 2], x -> x + regionkey), list_filter([1, 2], lambda x: x > 1) FROM nation ORDER BY nationkey
SELECT unnest([1, 2]) AS n, name FROM nation ORDER BY name, n
SELECT name, u.n FROM nation, unnest([1, 2]) AS u (n) ORDER BY 1, 2
SELECT * FROM generate_series(1, 3) AS t (n) JOIN range(3) r ON r.range = n ORDER BY 1
SELECT '{"a": {"b": 1}}'::JSON -> 'a' ->> 'b', json_extract_string('{"a": "x"}', '$.a')
SELECT regexp_matches(name, 'A$'), regexp_extract(name, '(.)A', 1), starts_with(name, 'A'), contains(name, 'I'), printf('%d', nationkey), format('{}', name), left(name, 2), ifnull(name, '') FROM nation ORDER BY nationkey
SELECT name FROM customer SEMI JOIN orders USING (custkey) ORDER BY 1
SELECT name FROM customer c ANTI JOIN orders o ON c.custkey = o.custkey ORDER BY 1
SELECT c.custkey, n.nationkey FROM customer c ASOF JOIN nation n ON c.custkey >= n.nationkey ORDER BY 1
SELECT 1 AS a UNION ALL BY NAME SELECT 2 AS b ORDER BY 1
SELECT name, regionkey, FROM main.nation ORDER BY 1
SELECT first_value(regionkey IGNORE NULLS) OVER (ORDER BY nationkey) FROM nation ORDER BY nationkey
SELECT name FROM shop.main.nation ORDER BY 1
