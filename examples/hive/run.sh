#!/bin/sh
# Fills a table of students, and then one table for each kind of mapping.
# Name the cluster with $HBASE_CONF_DIR, or with arguments such as --conf DIR.
set -eu
cd "$(dirname "$0")"
"${HBULK:-hbulk}" hive -f students.hql --lenient "$@"
"${HBULK:-hbulk}" hive -f mappings.hql "$@"
