-- shop.sql: the sample database, an invented home and outdoor shop with three years of orders.
--
--   sqlite3 shop.sqlite < sample/shop.sql
--
-- The last order is placed on the day the script runs, and one day always gives the same rows.
-- Sales grow year on year and peak before Christmas; garden and camping goods sell in summer.

BEGIN;

CREATE TABLE categories (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  parent_id INTEGER REFERENCES categories (id) -- NULL for a top-level category
);

CREATE TABLE suppliers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  country TEXT NOT NULL
);

CREATE TABLE products (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  category_id INTEGER NOT NULL REFERENCES categories (id),
  supplier_id INTEGER NOT NULL REFERENCES suppliers (id),
  price DECIMAL(8, 2) NOT NULL,
  cost DECIMAL(8, 2) NOT NULL, -- paid to the supplier
  stock INTEGER NOT NULL -- units on hand
);

CREATE TABLE stores (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  city TEXT NOT NULL,
  country TEXT NOT NULL
);

CREATE TABLE employees (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  title TEXT NOT NULL,
  department TEXT NOT NULL,
  salary INTEGER NOT NULL, -- per year
  hire_date DATE NOT NULL,
  store_id INTEGER NOT NULL REFERENCES stores (id),
  manager_id INTEGER REFERENCES employees (id)
);

CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  email TEXT NOT NULL UNIQUE,
  city TEXT NOT NULL,
  country TEXT NOT NULL,
  signup_date DATE NOT NULL
);

CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  store_id INTEGER NOT NULL REFERENCES stores (id),
  order_date DATE NOT NULL,
  status TEXT NOT NULL,
  total DECIMAL(10, 2) NOT NULL -- revenue: the sum of its items
);

CREATE TABLE order_items (
  order_id INTEGER NOT NULL REFERENCES orders (id),
  product_id INTEGER NOT NULL REFERENCES products (id),
  quantity INTEGER NOT NULL,
  unit_price DECIMAL(8, 2) NOT NULL, -- after discount
  PRIMARY KEY (order_id, product_id)
);

CREATE TABLE payments (
  id INTEGER PRIMARY KEY,
  order_id INTEGER NOT NULL UNIQUE REFERENCES orders (id),
  method TEXT NOT NULL,
  amount DECIMAL(10, 2) NOT NULL,
  payment_date DATE NOT NULL
);

CREATE TABLE reviews (
  id INTEGER PRIMARY KEY,
  product_id INTEGER NOT NULL REFERENCES products (id),
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  rating INTEGER NOT NULL, -- 1 to 5
  review_date DATE NOT NULL
);

-- Row n of `dice` holds four numbers in [0, 1) from the Park-Miller generator, since SQLite's
-- random() takes no seed.
CREATE TEMP TABLE dice (n INTEGER PRIMARY KEY, a REAL, b REAL, c REAL, d REAL);
INSERT INTO dice
WITH RECURSIVE throws (n, a, b, c, d) AS (
  SELECT 0, 1046527001, 433494437, 1836311903, 715827883
  UNION ALL
  SELECT n + 1, a * 48271 % 2147483647, b * 16807 % 2147483647, c * 69621 % 2147483647,
         d * 39373 % 2147483647
  FROM throws WHERE n < 4095)
SELECT n, a / 2147483647.0, b / 2147483647.0, c / 2147483647.0, d / 2147483647.0 FROM throws;

INSERT INTO categories VALUES
  (1, 'Home', NULL), (2, 'Outdoor', NULL), (3, 'Electronics', NULL), (4, 'Kitchen', 1),
  (5, 'Furniture', 1), (6, 'Lighting', 1), (7, 'Coffee', 4), (8, 'Cookware', 4), (9, 'Garden', 2),
  (10, 'Camping', 2), (11, 'Audio', 3), (12, 'Office', 3);

INSERT INTO suppliers VALUES
  (1, 'Alder & Finch', 'United Kingdom'), (2, 'Bergmann Werke', 'Germany'),
  (3, 'Casa Lume', 'Italy'), (4, 'Fjellvik', 'Norway'), (5, 'Hoshino Works', 'Japan'),
  (6, 'Maple Ridge', 'Canada'), (7, 'Redwood Supply', 'United States'),
  (8, 'Voltmeier', 'Germany');

-- In falling order of popularity. The last two are new, and nobody has ordered them.
INSERT INTO products VALUES
  (1, 'Espresso Beans', 7, 3, 14.50, 7.10, 420), (2, 'Desk Lamp', 6, 3, 39.00, 18.40, 135),
  (3, 'Wireless Earbuds', 11, 5, 79.00, 44.00, 96), (4, 'Chef Knife', 8, 5, 64.00, 29.50, 74),
  (5, 'Water Bottle', 10, 4, 19.00, 6.20, 310), (6, 'French Press', 7, 1, 29.50, 12.30, 118),
  (7, 'Cast Iron Pan', 8, 7, 45.00, 21.00, 87), (8, 'Watering Can', 9, 1, 22.00, 9.10, 64),
  (9, 'Wireless Mouse', 12, 8, 27.00, 11.80, 203), (10, 'String Lights', 6, 8, 17.50, 5.90, 260),
  (11, 'Bluetooth Speaker', 11, 8, 59.00, 31.00, 8), (12, 'Coffee Grinder', 7, 2, 89.00, 47.50, 41),
  (13, 'Pruning Shears', 9, 2, 24.50, 10.20, 92), (14, 'Head Torch', 10, 4, 32.00, 13.60, 57),
  (15, 'Cutting Board', 8, 6, 26.00, 9.80, 149), (16, 'Oak Stool', 5, 6, 69.00, 33.00, 36),
  (17, 'Mechanical Keyboard', 12, 5, 109.00, 61.00, 29), (18, 'Hammock', 10, 7, 54.00, 22.70, 0),
  (19, 'Clay Planter', 9, 3, 16.00, 5.40, 188), (20, 'Floor Lamp', 6, 3, 119.00, 58.00, 22),
  (21, 'Milk Frother', 7, 8, 34.00, 15.50, 67), (22, 'Dutch Oven', 8, 2, 129.00, 66.00, 18),
  (23, 'Sleeping Bag', 10, 4, 99.00, 49.00, 44), (24, 'Studio Headphones', 11, 5, 189.00, 104.00, 25),
  (25, 'Bookshelf', 5, 6, 159.00, 82.00, 14), (26, 'Garden Hose', 9, 7, 36.00, 15.90, 71),
  (27, 'Webcam', 12, 8, 49.00, 26.40, 0), (28, 'Paper Lantern', 6, 5, 12.00, 3.70, 175),
  (29, 'Espresso Machine', 7, 3, 449.00, 268.00, 11), (30, 'Camping Stove', 10, 4, 74.00, 37.20, 33),
  (31, 'Saucepan Set', 8, 2, 139.00, 71.00, 27), (32, 'Side Table', 5, 1, 95.00, 43.00, 19),
  (33, 'Bird Feeder', 9, 1, 18.50, 7.30, 83), (34, 'Turntable', 11, 2, 249.00, 151.00, 6),
  (35, 'Two-Person Tent', 10, 4, 219.00, 118.00, 16), (36, 'Monitor', 12, 8, 279.00, 187.00, 21),
  (37, 'Armchair', 5, 6, 389.00, 204.00, 7), (38, 'Charcoal Grill', 9, 7, 179.00, 93.00, 13),
  (39, 'Standing Desk', 5, 2, 529.00, 296.00, 9), (40, 'Garden Bench', 9, 1, 199.00, 101.00, 12),
  (41, 'Pizza Oven', 9, 3, 349.00, 198.00, 15), (42, 'Solar Charger', 10, 8, 67.00, 34.50, 40);

INSERT INTO stores VALUES
  (1, 'Hudson Square', 'New York', 'United States'), (2, 'Camden Lock', 'London', 'United Kingdom'),
  (3, 'Kreuzberg', 'Berlin', 'Germany'), (4, 'Queen West', 'Toronto', 'Canada'),
  (5, 'Le Marais', 'Paris', 'France');

INSERT INTO employees
SELECT column1, column2, column3, column4, column5, date('now', -column6 || ' days'), column7, column8
FROM (VALUES
  (1, 'Miriam Adler', 'Chief Executive', 'Management', 168000, 2950, 1, NULL),
  (2, 'Tunde Bakare', 'Sales Director', 'Sales', 121000, 2610, 1, 1),
  (3, 'Helen Zhou', 'Finance Director', 'Finance', 126000, 2380, 1, 1),
  (4, 'Anders Holm', 'Operations Director', 'Operations', 114000, 2140, 2, 1),
  (5, 'Rosa Delgado', 'Store Manager', 'Sales', 78000, 2020, 1, 2),
  (6, 'Callum Reid', 'Store Manager', 'Sales', 72500, 1870, 2, 2),
  (7, 'Franziska Vogel', 'Store Manager', 'Sales', 71000, 1660, 3, 2),
  (8, 'Arjun Mehta', 'Store Manager', 'Sales', 69500, 1490, 4, 2),
  (9, 'Margaux Petit', 'Store Manager', 'Sales', 68000, 1310, 5, 2),
  (10, 'Dylan Brooks', 'Sales Assistant', 'Sales', 43000, 1120, 1, 5),
  (11, 'Keiko Mori', 'Sales Assistant', 'Sales', 41500, 640, 1, 5),
  (12, 'Imogen Shaw', 'Sales Assistant', 'Sales', 38500, 905, 2, 6),
  (13, 'Yusuf Demir', 'Sales Assistant', 'Sales', 39500, 770, 3, 7),
  (14, 'Brianna Cole', 'Sales Assistant', 'Sales', 37000, 410, 4, 8),
  (15, 'Theo Garnier', 'Sales Assistant', 'Sales', 36000, 150, 5, 9),
  (16, 'Walter Osei', 'Accountant', 'Finance', 74000, 1580, 1, 3),
  (17, 'Lucia Ferraro', 'Accountant', 'Finance', 66500, 530, 2, 3),
  (18, 'Piotr Zielinski', 'Warehouse Lead', 'Operations', 57000, 1730, 3, 4),
  (19, 'Nadia Haddad', 'Buyer', 'Operations', 63000, 980, 2, 4),
  (20, 'Jonas Keller', 'Packer', 'Operations', 35000, 690, 3, 18),
  (21, 'Efua Mensah', 'Packer', 'Operations', 34000, 75, 3, 18),
  (22, 'Simone Laurent', 'Support Lead', 'Support', 54000, 1240, 5, 4),
  (23, 'Owen Pritchard', 'Support Agent', 'Support', 40000, 590, 2, 22),
  (24, 'Marisol Vega', 'Support Agent', 'Support', 56000, 280, 1, 22));

-- Each city with its nearest store, largest market first.
CREATE TEMP TABLE cities (n INTEGER PRIMARY KEY, city TEXT UNIQUE, country TEXT, store_id INTEGER);
INSERT INTO cities VALUES
  (0, 'New York', 'United States', 1), (1, 'London', 'United Kingdom', 2),
  (2, 'Berlin', 'Germany', 3), (3, 'Chicago', 'United States', 1), (4, 'Toronto', 'Canada', 4),
  (5, 'Paris', 'France', 5), (6, 'Seattle', 'United States', 1),
  (7, 'Manchester', 'United Kingdom', 2), (8, 'Munich', 'Germany', 3),
  (9, 'Vancouver', 'Canada', 4), (10, 'Lyon', 'France', 5), (11, 'Amsterdam', 'Netherlands', 3),
  (12, 'Madrid', 'Spain', 5), (13, 'Dublin', 'Ireland', 2), (14, 'Stockholm', 'Sweden', 3);

-- 31 first names and 37 last names share no factor, so no two customers get the same pair.
-- One customer has signed up every other day, the last of them yesterday.
CREATE TEMP TABLE first_names (name TEXT);
INSERT INTO first_names VALUES
  ('Alice'), ('Ben'), ('Chloe'), ('Daniel'), ('Elena'), ('Felix'), ('Grace'), ('Hugo'), ('Ines'),
  ('James'), ('Kavya'), ('Liam'), ('Maya'), ('Noah'), ('Olivia'), ('Pablo'), ('Quinn'), ('Ruth'),
  ('Samir'), ('Tessa'), ('Umar'), ('Vera'), ('William'), ('Ximena'), ('Yara'), ('Zach'), ('Amara'),
  ('Kenji'), ('Sofia'), ('Lars'), ('Mei');
CREATE TEMP TABLE last_names (name TEXT);
INSERT INTO last_names VALUES
  ('Martin'), ('Okafor'), ('Schmidt'), ('Nguyen'), ('Garcia'), ('Wilson'), ('Dubois'), ('Patel'),
  ('Kim'), ('Rossi'), ('Andersen'), ('Taylor'), ('Novak'), ('Silva'), ('Murphy'), ('Cohen'),
  ('Tanaka'), ('Weber'), ('Lopez'), ('Campbell'), ('Khan'), ('Moreau'), ('Jansen'), ('Walker'),
  ('Chen'), ('Lindgren'), ('Baker'), ('Fischer'), ('Romero'), ('Singh'), ('Tremblay'), ('Evans'),
  ('Kowalski'), ('Hughes'), ('Diallo'), ('Bennett'), ('Park');
INSERT INTO customers
SELECT dice.n, f.name || ' ' || l.name, lower(f.name || '.' || l.name) || '@example.com', city,
       country, date('now', (2 * dice.n - 1601) || ' days')
FROM dice
JOIN first_names f ON f.rowid = 1 + dice.n * 12 % 31
JOIN last_names l ON l.rowid = 1 + dice.n * 5 % 37
JOIN cities ON cities.n = CAST(15 * a * (a + 1) / 2 AS INTEGER)
WHERE dice.n BETWEEN 1 AND 800;

-- A day's orders: growth, times the month's weight, times a weekend lift, with noise. Only those
-- who had signed up by then order, and every 40th customer never does.
INSERT INTO orders (customer_id, store_id, order_date, status, total)
WITH days AS MATERIALIZED (
  SELECT n, age, day,
         (2.2 + n / 330.0) * (0.6 + 0.8 * b) * iif(strftime('%w', day) IN ('0', '6'), 1.3, 1)
           * CASE strftime('%m', day) WHEN '01' THEN 0.8 WHEN '02' THEN 0.75 WHEN '06' THEN 1.15
               WHEN '07' THEN 1.2 WHEN '11' THEN 1.45 WHEN '12' THEN 1.8 ELSE 1 END AS orders
  FROM (SELECT n, b, 1095 - n AS age, date('now', (n - 1095) || ' days') AS day
        FROM dice WHERE n <= 1095)),
placed AS MATERIALIZED (
  SELECT day, age, luck.d AS fate, 1 + CAST(luck.c * ((1601 - age) / 2) AS INTEGER) AS buyer
  FROM days
  CROSS JOIN dice slot ON slot.n < days.orders
  CROSS JOIN dice luck ON luck.n = (days.n * 19 + slot.n) % 4093
  ORDER BY days.n, slot.n)
SELECT customers.id, store_id, day,
       CASE WHEN fate < 0.04 THEN 'cancelled' WHEN age < 2 THEN 'pending' WHEN age < 6 THEN 'shipped'
            WHEN fate > 0.97 THEN 'returned' ELSE 'delivered' END, 0
FROM placed
CROSS JOIN customers ON customers.id = buyer - (buyer % 40 = 0)
CROSS JOIN cities USING (city);

-- One to four items an order. Outdoor goods mostly drop out of the basket in the cold months, and
-- everything is a fifth cheaper at the end of November.
INSERT OR IGNORE INTO order_items
SELECT orders.id, products.id, 1 + (luck.b > 0.8) + (luck.b > 0.6 AND price < 30),
       round(price * iif(strftime('%m-%d', order_date) BETWEEN '11-23' AND '11-30', 0.8, 1), 2)
FROM orders
CROSS JOIN dice basket ON basket.n = orders.id % 4091
CROSS JOIN dice slot ON slot.n <= CAST(4 * basket.a * basket.a AS INTEGER)
CROSS JOIN dice luck ON luck.n = (orders.id * 5 + slot.n) % 4079
CROSS JOIN products ON products.id = 1 + CAST(40 * luck.d * (luck.d + 0.5) / 1.5 AS INTEGER)
WHERE category_id NOT IN (9, 10) OR strftime('%m', order_date) BETWEEN '04' AND '09' OR luck.c < 0.3;
INSERT INTO order_items
SELECT orders.id, products.id, 1, price
FROM orders JOIN products ON products.id = 1 + orders.id % 4
WHERE orders.id NOT IN (SELECT order_id FROM order_items);
UPDATE orders
SET total = (SELECT round(sum(quantity * unit_price), 2) FROM order_items WHERE order_id = orders.id);

-- Wallets gain on cards as time passes.
INSERT INTO payments (order_id, method, amount, payment_date)
SELECT id, CASE WHEN b < 0.08 + id / 20000.0 THEN 'wallet' WHEN b < 0.82 THEN 'card'
                WHEN b < 0.94 THEN 'bank transfer' ELSE 'gift card' END, total, order_date
FROM orders CROSS JOIN dice ON n = id % 4073
WHERE status NOT IN ('cancelled', 'pending');

-- About one item in nine is reviewed, ten days on. Some products are liked better than others.
INSERT INTO reviews (product_id, customer_id, rating, review_date)
SELECT product_id, customer_id,
       max(1, min(5, CAST(5.6 + product_id * 7 % 11 / 8.0 - 4.5 * c * c AS INTEGER)
                     - 2 * (status = 'returned'))),
       date(order_date, '+10 days')
FROM orders
CROSS JOIN order_items ON order_id = orders.id
CROSS JOIN dice ON n = (order_id * 3 + product_id) % 4057
WHERE a < 0.11 AND status IN ('delivered', 'returned') AND order_date <= date('now', '-10 days');

CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE INDEX orders_by_date ON orders (order_date);
CREATE INDEX order_items_by_product ON order_items (product_id);
CREATE INDEX reviews_by_product ON reviews (product_id);

DROP TABLE dice;
DROP TABLE cities;
DROP TABLE first_names;
DROP TABLE last_names;
COMMIT;
