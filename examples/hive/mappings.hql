-- The file already holds foo + 1, foo + 2 and map(bar, foo), so no query needs an engine.
CREATE TABLE pokes (foo int, bar string, foo1 int, foo2 int, bars map<string,int>)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' MAP KEYS TERMINATED BY ':';
LOAD DATA LOCAL INPATH 'pokes.txt' OVERWRITE INTO TABLE pokes;

-- Without :key in the mapping, the first column is the key.
CREATE TABLE one_column (key int, value string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = "cf1:val");
INSERT OVERWRITE TABLE one_column SELECT foo, bar FROM pokes;

CREATE TABLE two_families (key int, value1 string, value2 int, value3 int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,a:b,a:c,d:e");
INSERT OVERWRITE TABLE two_families SELECT foo, bar, foo1, foo2 FROM pokes;

-- Each entry of the map is a cell, with its key as the qualifier.
CREATE TABLE whole_family (value map<string,int>, row_key int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = "cf:,:key");
INSERT OVERWRITE TABLE whole_family SELECT bars, foo FROM pokes;

-- The members of a struct key are joined by the delimiter of the table in HBase.
CREATE TABLE pairs (key struct<f1:string,f2:string>, value string)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ',';
LOAD DATA LOCAL INPATH 'pairs.txt' INTO TABLE pairs;

CREATE TABLE struct_key (key struct<f1:string,f2:string>, value string)
ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '~'
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,f:c1");
INSERT INTO struct_key SELECT * FROM pairs;
