import { join } from 'node:path';
import { stringify } from 'yaml';
import { makeRepo, scratch, writeFiles } from './repos.js';

/** A small pipeline of page visits in two repositories, for tests that need no compiler. */
export const VISITS = {
  tracker: {
    'proto/visits.proto': `syntax = "proto3";

enum Device {
  DESKTOP = 0;
  PHONE = 1;
}

message Visit {
  string visit_id = 1;
  string referrer = 2;
  string locale = 3;
  int32 page_count = 4;
  Device device = 5;
}
`,
    'src/visits.py': `from kafka import KafkaConsumer

DEVICES = [
    "DESKTOP",
    "PHONE",
]


def read_visit(payload):
    return {
        "visit_id": payload["visit_id"],
        "referrer": payload["referrer"],
        "locale": payload["locale"],
        "page_count": payload["page_count"],
    }
`,
    'src/visit_events.py': `VISIT_EVENTS = [
    "visit_started",
    "visit_ended",
]
`,
    'src/send_visits.py': `def close_visit(bus, visit):
    bus.emit("visit_ended", visit)
`,
  },
  warehouse: {
    'tables/raw_visits.sql': `CREATE TABLE raw_visits (
    visit_id TEXT NOT NULL,
    referrer TEXT,
    locale TEXT,
    page_count INTEGER
);
`,
    'models/stg_visits.sql': `SELECT
    visit_id,
    referrer,
    locale,
    page_count
FROM raw_visits
`,
    'models/fct_visits.sql': `SELECT
    visit_id,
    referrer,
    page_count
FROM stg_visits
WHERE page_count > 0
`,
    'models/visit_totals.sql': `SELECT
    count(*) AS n,
    max(visit_id) AS newest
FROM fct_visits
`,
    'models/visit_totals_v2.sql': `SELECT
    count(*) AS visit_count
FROM fct_visits
`,
    'models/traffic.sql': `SELECT
    n
FROM visit_totals
`,
    'docs/visits.md': `# Visits

| Column | Description |
| --- | --- |
| visit_id | The key of the visit. |
| referrer | The page that led here. |
| locale | The language of the browser. |
| page_count | |
`,
  },
};

export const ADD_CAMPAIGN = {
  template: 'field-onboarding',
  entity: 'visits',
  like: 'referrer',
  fields: [{ name: 'campaign', type: 'string', description: 'Campaign that led here.' }],
};

/** Lays the pipeline out. `tracker` and `warehouse` add to those repositories' settings, `files` to their files. */
export function makeVisits({ tracker, warehouse, files = {}, beside = {}, ...settings } = {}) {
  const folder = scratch();
  for (const [name, own] of Object.entries(VISITS)) makeRepo({ ...own, ...files[name] }, join(folder, name));
  const repos = [
    { name: 'tracker', url: 'tracker', ...tracker },
    { name: 'warehouse', url: 'warehouse', ...warehouse },
  ];
  writeFiles(folder, {
    'fieldwork.yaml': stringify({ name: 'visits', repos, specialists: 'all', ...settings }),
    ...beside,
  });
  return join(folder, 'fieldwork.yaml');
}
