-- hbulk hive -i shop.hql -f queries.hql
-- Nothing here touches HBase, so Spark runs it all, and the last result is printed.
CREATE TABLE IF NOT EXISTS receipts (name string, amount int) PARTITIONED BY (yr int);
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT OVERWRITE TABLE receipts PARTITION (yr) -- Each row names its partition; none is fixed.
SELECT b.name, s.amount, s.yr FROM sales s JOIN buyers b ON s.buyer = b.id -- An inner join.
;
SELECT b.name, r.yr, r.amount FROM receipts r RIGHT OUTER JOIN buyers b ON r.name = b.name
ORDER BY r.amount DESC;
