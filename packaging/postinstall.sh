#!/bin/sh
set -e
getent passwd ecluse >/dev/null || useradd --system --user-group --home-dir /var/lib/ecluse --shell /usr/sbin/nologin ecluse
install -d -m 0700 -o ecluse -g ecluse /var/lib/ecluse
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart ecluse.service
fi
