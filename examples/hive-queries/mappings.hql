-- hbulk hive -i pokes.hql -f mappings.hql
CREATE TABLE filtered (key int, value string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,cf1:val");
INSERT OVERWRITE TABLE filtered SELECT * FROM pokes WHERE foo=98;

CREATE TABLE implied_key (key int, value string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = "cf1:val");
INSERT OVERWRITE TABLE implied_key SELECT foo, bar FROM pokes WHERE foo=98;

CREATE TABLE computed (key int, value1 string, value2 int, value3 int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,a:b,a:c,d:e");
INSERT OVERWRITE TABLE computed SELECT foo, bar, foo+1, foo+2 FROM pokes WHERE foo=98 OR foo=100;

-- Each entry of the map is a cell, with its key as the qualifier.
CREATE TABLE from_map (value map<string,int>, row_key int)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = "cf:,:key");
INSERT OVERWRITE TABLE from_map SELECT map(bar, foo), foo FROM pokes WHERE foo=98 OR foo=100;

CREATE TABLE from_struct (key struct<f1:string,f2:string>, value string)
ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '~'
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,f:c1");
INSERT INTO from_struct SELECT named_struct('f1', 'a', 'f2', 'b'), 'v';
