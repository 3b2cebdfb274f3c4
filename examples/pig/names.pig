-- The first field is the row key, and has no entry among the columns.
names = LOAD 'names.csv' USING PigStorage(',') AS (id:chararray, fname:chararray, lname:chararray);
STORE names INTO 'hbase://sample_names'
  USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('info:fname info:lname');
