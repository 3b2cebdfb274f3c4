-- The sources of reports.hql and queries.hql. Give it with -i.
CREATE TABLE buyers (id int, name string, city string)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH 'buyers.csv' OVERWRITE INTO TABLE buyers;

CREATE TABLE sales (id int, buyer int, amount int) PARTITIONED BY (yr int)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH 'sales-2024.csv' OVERWRITE INTO TABLE sales PARTITION (yr=2024);
LOAD DATA LOCAL INPATH 'sales-2025.csv' OVERWRITE INTO TABLE sales PARTITION (yr=2025);
