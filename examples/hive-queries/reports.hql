-- hbulk hive -i shop.hql -f reports.hql
CREATE TABLE spending (name string, total bigint)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:total");

-- A buyer without sales has a null total, and so no cell.
WITH totals AS (SELECT buyer, sum(amount) AS total FROM sales GROUP BY buyer)
INSERT OVERWRITE TABLE spending
SELECT b.name, t.total FROM buyers b LEFT OUTER JOIN totals t ON b.id = t.buyer ORDER BY b.name;

CREATE TABLE words (word string, kind string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:kind");

INSERT INTO words
SELECT name, 'buyer' FROM buyers UNION SELECT city, 'city' FROM buyers CLUSTER BY name;

CREATE TABLE recent_sales (id int, amount int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:amount#b");
CREATE TABLE large_sales (id int, yr int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,d:year");

FROM sales
INSERT OVERWRITE TABLE recent_sales SELECT id, amount WHERE yr = 2025 -- One partition.
INSERT OVERWRITE TABLE large_sales SELECT id, yr WHERE amount > 20 DISTRIBUTE BY yr SORT BY id;
