#!/bin/sh
# Works through the uploads that ended badly after the API had been reached.
set -eu

partial=$(ecluse jobs --hook upload --partial --limit 0 --json)

# A clean-up that failed runs again. So does an upload that an outage defeated,
# once its remains have gone. An upload that was cancelled stays cancelled.
again=$(printf '%s' "$partial" | jq -r '.[] |
  if .follow_up.state == "failed" then .follow_up.id
  elif .follow_up.state == "succeeded" and .state == "failed"
    and (.error_kind | test("^(http (5..|408|429)|connection|timeout)$")) then .id
  else empty end')

if [ -n "$again" ]; then
  echo "$again" | xargs -n 500 ecluse retry --detach >&2
fi
echo "{\"retried\": $(echo "$again" | wc -w)}"
