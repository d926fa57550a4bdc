SELECT returnflag, linestatus, sum(quantity) AS qty, round(sum(extendedprice * (1 - discount) * (1 + tax))) AS charge, count(*) FROM lineitem WHERE shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY GROUP BY returnflag, linestatus ORDER BY returnflag, linestatus
SELECT l.orderkey, round(sum(extendedprice * (1 - discount))) AS revenue, orderdate FROM customer c, orders o, lineitem l WHERE mktsegment = 'BUILDING' AND c.custkey = o.custkey AND l.orderkey = o.orderkey AND orderdate < DATE '1995-03-15' GROUP BY l.orderkey, orderdate ORDER BY revenue DESC, orderdate, 1 LIMIT 10
SELECT orderpriority, count(*) FROM orders o WHERE orderdate < DATE '1993-07-01' + INTERVAL '3' MONTH AND EXISTS (SELECT * FROM lineitem l WHERE l.orderkey = o.orderkey AND commitdate < shipdate) GROUP BY orderpriority ORDER BY 1
SELECT n.name, round(sum(totalprice)) FROM orders JOIN customer c USING (custkey) JOIN nation n ON c.nationkey = n.nationkey GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 DESC, 1
SELECT round(sum(extendedprice * discount)) FROM lineitem WHERE discount BETWEEN .06 - 0.01 AND .06 + 0.01 AND quantity < 24
SELECT y, sum(CASE WHEN orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END) * 100.0 / count(*) FROM (SELECT extract(year FROM orderdate) AS y, orderpriority FROM orders) t GROUP BY y ORDER BY y
SELECT n, count(*) FROM (SELECT c.custkey, count(o.orderkey) FROM customer c LEFT OUTER JOIN orders o ON c.custkey = o.custkey AND orderpriority NOT LIKE '%LOW%' GROUP BY c.custkey) AS t (custkey, n) GROUP BY n ORDER BY 2 DESC, 1 DESC
WITH spent (who, total) AS (SELECT custkey, round(sum(totalprice)) FROM orders GROUP BY custkey) SELECT name FROM customer JOIN spent ON who = custkey WHERE total = (SELECT max(total) FROM spent)
SELECT substring(name FROM 1 FOR 2) AS code, count(*) FROM customer c WHERE acctbal > (SELECT avg(acctbal) FROM customer WHERE acctbal > 0.00) AND custkey NOT IN (SELECT custkey FROM orders WHERE totalprice > 300000) GROUP BY 1 ORDER BY 1
SELECT orderkey, rank() OVER (PARTITION BY custkey ORDER BY totalprice DESC), sum(totalprice) OVER (ORDER BY orderkey ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), lag(orderdate, 1) OVER w FROM orders WINDOW w AS (ORDER BY orderkey) ORDER BY 1 LIMIT 20
SELECT returnflag, linestatus, grouping(returnflag, linestatus), count(*) FROM lineitem GROUP BY ROLLUP (returnflag, linestatus) ORDER BY 1 NULLS FIRST, 2 NULLS LAST, 3
SELECT returnflag, linestatus, count(*) FROM lineitem GROUP BY GROUPING SETS ((returnflag), (linestatus), ()) ORDER BY 1, 2
SELECT count(*) FILTER (WHERE totalprice > 1000), count(DISTINCT custkey), count_if(custkey < 5), bool_or(custkey = 1), max_by(orderkey, totalprice) FROM orders
SELECT date_trunc('month', orderdate) AS m, count(*) FROM orders GROUP BY 1 ORDER BY 1 LIMIT 5
SELECT year(orderdate), quarter(orderdate), date_diff('day', orderdate, DATE '1999-01-01') FROM orders ORDER BY orderkey LIMIT 3
SELECT CAST(totalprice AS DECIMAL(12, 2)), TRY_CAST(orderpriority AS INTEGER), CAST(orderdate AS VARCHAR), CAST(custkey AS DOUBLE) / 7, custkey / 7, custkey % 7, - -custkey FROM orders ORDER BY orderkey LIMIT 3
SELECT name || '!', concat(name, '?'), lower(name), length(name), replace(name, 'A', ''''), split_part(name, 'A', 1), position('A' IN name), trim(BOTH 'A' FROM name), regexp_replace(name, '\w', 'x'), lpad(name, 9, '*') FROM nation ORDER BY nationkey
SELECT coalesce(nullif(regionkey, 1), -1), greatest(regionkey, 2), if(regionkey > 1, 'a', 'b'), regionkey IS DISTINCT FROM 2, round(regionkey / 3.0, 2), power(regionkey, 2) FROM nation ORDER BY nationkey
SELECT regionkey FROM nation INTERSECT SELECT custkey FROM customer UNION ALL (SELECT 9 EXCEPT SELECT 8) ORDER BY 1
SELECT regionkey, array_agg(name ORDER BY name) FROM nation GROUP BY regionkey ORDER BY 1
SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS t (n, word) ORDER BY n
SELECT name FROM nation WHERE (regionkey, nationkey) IN (SELECT regionkey, max(nationkey) FROM nation GROUP BY 1) ORDER BY 1
SELECT name FROM nation WHERE nationkey >= ALL (SELECT nationkey FROM nation)
SELECT name FROM nation ORDER BY name OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY
SELECT name FROM nation ORDER BY name OFFSET 2 LIMIT 3
SELECT n.name, x.m FROM nation n CROSS JOIN LATERAL (SELECT max(custkey) AS m FROM customer c WHERE c.nationkey = n.nationkey) x ORDER BY 1
WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 4) SELECT sum(n) FROM t
SELECT "Name" AS "Two Words", NATION.REGIONKEY FROM "NATION" ORDER BY "Two Words"
SELECT ARRAY[1, 2, 3][2], TIMESTAMP '2024-03-01 10:00:00' AT TIME ZONE 'UTC', 1e3, current_date > DATE '2020-01-01'
SELECT name FROM nation WHERE name LIKE 'A\_%' ESCAPE '\' OR name LIKE '%IA' ORDER BY 1
