#!/bin/sh
# Refreshes page/third_party from the versions that package.json names.
set -eu
cd "$(dirname "$0")"
npm ci
from=node_modules to=page/third_party

# An import map would be an inline script, so the one bare import becomes a path.
copy() { sed -e 's|from"preact"|from"./preact.js"|' -e '/^\/\/# sourceMappingURL=/d' "$from/$1" >"$to/$2"; }
copy preact/dist/preact.mjs preact.js
copy preact/hooks/dist/hooks.mjs preact-hooks.js
copy htm/dist/htm.mjs htm.js
copy uplot/dist/uPlot.esm.js uplot.js
copy uplot/dist/uPlot.min.css uplot.css
for library in preact htm uplot; do
	cp "$from/$library/LICENSE" "$to/$library.LICENSE"
done
