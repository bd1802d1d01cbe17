-- Fills a table with documents, indexes it, and reports on it through JSON and subqueries.
CREATE TABLE entries(id INTEGER PRIMARY KEY, account TEXT, body TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
INSERT INTO entries
SELECT i, 'account-' || (i * 7919 % 503),
       json_object('cents', i * 37 % 9973, 'note', printf('%.*c', 1 + i * 13 % 200, 'n'), 'tags', json_array(i % 7, i % 11))
FROM n;
CREATE INDEX by_account ON entries(account, id);
UPDATE entries SET body = json_set(body, '$.note', upper(json_extract(body, '$.note')) || id) WHERE id % 3 = 0;
DELETE FROM entries WHERE id % 5 = 0;
SELECT account, sum(json_extract(body, '$.cents')), length(group_concat(replace(body, 'nn', 'm'))),
       sum((SELECT count(DISTINCT value) FROM json_each(body, '$.tags')))
FROM entries GROUP BY account ORDER BY account;
PRAGMA integrity_check;
