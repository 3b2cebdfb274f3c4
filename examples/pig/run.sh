#!/bin/sh
# Stores names.csv in sample_names. Pig makes no tables, so the first command does.
# Name the cluster with $HBASE_CONF_DIR, or with arguments such as --conf DIR.
set -eu
cd "$(dirname "$0")"
"${HBULK:-hbulk}" splits --table sample_names --create --family info --regions 1 --algorithm hex "$@"
"${HBULK:-hbulk}" pig -x local -f names.pig "$@"
