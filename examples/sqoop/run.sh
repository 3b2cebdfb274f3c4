#!/bin/sh
# Imports a table of SQLite, one column at a time. It needs sqlite3 and libsqliteodbc.
# Name the cluster with $HBASE_CONF_DIR, or with arguments such as --conf DIR.
set -eu
cd "$(dirname "$0")"
database=$(mktemp)
trap 'rm -f "$database"' EXIT
sqlite3 "$database" <sample.sql
for column in NAME LOCATION; do
  "${HBULK:-hbulk}" sqoop --options-file sample.options --connect "jdbc:sqlite:$database" \
    --columns "ROW_KEY,$column" "$@"
done
