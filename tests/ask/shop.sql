CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, city TEXT);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price INTEGER);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER REFERENCES customers,
    placed DATE,
    status TEXT,
    total INTEGER
);
CREATE TABLE items (
    order_id INTEGER REFERENCES orders,
    product_id INTEGER REFERENCES products,
    quantity INTEGER
);
CREATE VIEW big_orders AS SELECT id AS order_number FROM orders WHERE total > 25;

INSERT INTO customers VALUES
    (1, 'Adaeze', 'France', 'Paris'), (2, 'Bogdan', 'France', 'Lyon'),
    (3, 'Cyrus', 'Brazil', 'São Paulo'), (4, 'Dagny', 'Norway', NULL);
INSERT INTO products VALUES (1, 'Teapot', 10), (2, 'Kettle', 20), (3, 'Saucer', 5);
INSERT INTO orders VALUES
    (1, 1, '2023-12-30', 'paid', 10), (2, 1, '2024-01-15', 'paid', 40),
    (3, 3, '2024-02-01', 'refunded', 30);
INSERT INTO items VALUES (1, 1, 1), (2, 2, 2), (3, 1, 3);
