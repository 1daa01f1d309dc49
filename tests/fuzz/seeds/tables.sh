#!/bin/sh
# tables.sh DIR: the tables of the test machines.
cp "$BUILD/tests/tables" "$1/tables"
