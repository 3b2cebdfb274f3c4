#!/bin/sh
# Makes HFiles of names.csv on the default file system, and loads them.
# Name the cluster with $HBASE_CONF_DIR, or with arguments such as --conf DIR.
set -eu
cd "$(dirname "$0")"
"${HBULK:-hbulk}" importtsv -Dimporttsv.columns=HBASE_ROW_KEY,info:fname,info:lname \
  -Dimporttsv.separator=, -Dimporttsv.bulk.output=names_hfiles "$@" tsv_names "file://$PWD/names.csv"
"${HBULK:-hbulk}" completebulkload "$@" names_hfiles tsv_names
