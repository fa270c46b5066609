-- A few seconds of varied work for sqlite3.
CREATE TABLE orders AS
  WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 700000)
  SELECT n AS id, 'customer ' || (n * 7919 % 50021) AS customer, n * 37 % 10000 AS cents FROM numbers;
CREATE INDEX by_customer ON orders (customer, cents);
SELECT count(*), max(total) FROM (SELECT sum(cents) AS total FROM orders GROUP BY customer);
SELECT count(*) FROM orders a JOIN orders b ON a.customer = b.customer AND a.cents < b.cents;
SELECT count(DISTINCT upper(customer) || printf('%x', cents)) FROM orders WHERE customer LIKE '%1%';
UPDATE orders SET cents = cents + 1 WHERE id % 3 = 0;
SELECT max(place) FROM (SELECT rank() OVER (PARTITION BY cents ORDER BY customer) AS place FROM orders);
