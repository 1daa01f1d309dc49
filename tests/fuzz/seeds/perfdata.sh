#!/bin/sh
# perfdata.sh DIR: the kept recordings are the seeds.
set -eu
cp "$(dirname "$0")"/../../recordings/*/*.data "$1"
