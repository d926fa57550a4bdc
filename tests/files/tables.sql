-- Made-up rows under the names of Trino's tpch catalog, so that both engines run the same queries.
CREATE TABLE nation AS
SELECT range AS nationkey, ['ALGERIA', 'BRAZIL', 'CANADA', 'DENMARK', 'INDIA', 'PERU'][range + 1] AS name,
    range % 3 AS regionkey
FROM range(6);
CREATE TABLE customer AS
SELECT range AS custkey, 'Customer ' || range AS name, range % 6 AS nationkey,
    (range * 37.5 - 100)::DECIMAL(12, 2) AS acctbal, ['BUILDING', 'MACHINERY'][range % 2 + 1] AS mktsegment
FROM range(30);
CREATE TABLE orders AS
SELECT range AS orderkey, range % 23 AS custkey, (range * 2203.17)::DECIMAL(12, 2) AS totalprice,
    DATE '1992-01-01' + (range * 13)::INT AS orderdate,
    ['1-URGENT', '2-HIGH', '5-LOW'][range % 3 + 1] AS orderpriority
FROM range(150);
CREATE TABLE lineitem AS
SELECT range // 4 AS orderkey, range % 50 AS quantity, (range * 9.99)::DECIMAL(12, 2) AS extendedprice,
    (range % 10 / 100)::DECIMAL(12, 2) AS discount, (range % 8 / 100)::DECIMAL(12, 2) AS tax,
    ['A', 'N', 'R'][range % 3 + 1] AS returnflag, ['F', 'O'][range % 2 + 1] AS linestatus,
    DATE '1992-02-01' + (range * 4)::INT AS shipdate, DATE '1992-06-01' + (range * 3)::INT AS commitdate
FROM range(600);
