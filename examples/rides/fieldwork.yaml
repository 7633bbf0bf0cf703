# Only `setup` and `bump` have the network. Paths are relative to this file.
# For pull requests, give each repository the URL that it has on a forge, and a `forge`.
name: rides

# The table must have a column before the producer sends it.
order: [protos, analytics/migration, analytics, producer]

repos:
  - name: protos # Protobuf, with buf
    url: protos
    setup: npm install
    generate:
      - { run: npm run generate, inputs: [proto/**], outputs: [gen/**] }
    checks:
      - { name: lint, run: npm run lint, after: schema }
      - { name: breaking, run: npm run breaking, after: schema }

  - name: producer # TypeScript that fills the messages
    url: producer
    setup: { run: npm install, files: [protos] }
    needs:
      - repo: protos
        link: rm -rf node_modules/@rides/protos && ln -s "$FIELDWORK_REPOS/protos" node_modules/@rides/protos
        bump: node pin.mjs "$FIELDWORK_TAG"
    checks:
      - { name: typecheck, run: npm run typecheck }
      - { name: test, run: npm test }

  - name: analytics # dbt on DuckDB
    url: analytics
    setup: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
    checks:
      - { name: dbt, run: sh build.sh }
    ci: ci / staging*
    protect: [ci/**]
    parts:
      - { name: migration, paths: [migrations/**], deployed: person }

# Gives the producer a trip with each sample, and finds them in fct_trips.
proof: '"$FIELDWORK_REPOS/analytics/.venv/bin/python" prove.py'
