#!/bin/sh
# /var/lib/ecluse and its owner stay, even after a purge: the folder may hold jobs that have not run.
set -e
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
fi
