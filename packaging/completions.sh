#!/bin/sh
# Writes the shell completions that the archives and the package carry.
set -e
mkdir -p completions
for shell in bash zsh fish; do
  go run ./cmd/ecluse completion "$shell" >"completions/ecluse.$shell"
done
