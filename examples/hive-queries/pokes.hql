-- The source of mappings.hql. Give it with -i.
CREATE TABLE pokes (foo int, bar string) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|';
LOAD DATA LOCAL INPATH 'pokes.txt' OVERWRITE INTO TABLE pokes;
