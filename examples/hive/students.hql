-- The second student's age is "x". Hive makes that NULL in silence; hbulk asks for --lenient.
CREATE TABLE student (rowkey string, name string, age int, phone string)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
LOAD DATA LOCAL INPATH 'students.tsv' INTO TABLE student;

CREATE TABLE hbase_student (rowkey string, name string, age int, phone string)
STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
WITH SERDEPROPERTIES ("hbase.columns.mapping" = ":key,info:name,info:age,info:phone")
TBLPROPERTIES ("hbase.table.name" = "hbase_student");

SET hive.hbase.bulk=true;
INSERT OVERWRITE TABLE hbase_student SELECT * FROM student;
SELECT * FROM hbase_student;
