#!/bin/sh
# Staging applies a pull request's migrations on every push, so all after the first two must be safe to apply twice.
status=0
for migration in "$PWD"/migrations/V*.sql; do
  case "$migration" in */V[12]__*) continue ;; esac
  if grep -i 'add column' "$migration" | grep -qiv 'if not exists'; then
    echo "$migration:1: error: this fails when it is applied twice. Write \"add column if not exists\"."
    status=1
  fi
done
exit $status
