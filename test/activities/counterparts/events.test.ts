import { describe, it } from 'vitest';
import { EVENT, expectOnboarded } from './onboarding.js';

describe("a new event has its siblings' shared fields and the request's", () => {
  it.each(['\n', '\r\n'])('in a Protobuf message, with its place in the envelope, where lines end in %j', (end) =>
    expectOnboarded({
      'events.proto': `syntax = "proto3";

message ParcelSent {
  int64 parcel_id = 1;
  string carrier = 2; // Who took it.
  reserved 3;
}«

message ParcelLost {
  int64 parcel_id = 1;
  string last_depot = 2;
}»

message ParcelSeen {
  int64 parcel_id = 1;
  bool is_damaged = 2;
}

message Envelope {
  oneof body {
    ParcelSent parcel_sent = 1;«
    ParcelLost parcel_lost = 4;»
    ParcelSeen parcel_seen = 2;
  }
  string origin = 3;
}
`.replaceAll('\n', end),
    }),
  );

  it('in a TypeScript interface, its union and its map of handlers', () =>
    expectOnboarded({
      'events.ts': `export interface ParcelSent {
  type: 'parcel_sent';
  parcelId: number;
  carrierName?: string;
}«

export interface ParcelLost {
  type: 'parcel_lost';
  parcelId: number;
  lastDepot?: string;
}»

export interface ParcelSeen {
  type: 'parcel_seen';
  parcelId: number;
}

export type Event = ParcelSent | ParcelSeen« | ParcelLost»;
`,
      'routes.ts': `import type { ParcelSeen, ParcelSent«, ParcelLost» } from './events';

function onParcelSent(event: ParcelSent) {
  store(event);
}«

function onParcelLost(event: ParcelLost) {
  store(event);
}»

function onParcelSeen(event: ParcelSeen) {
  store(event);
}

export const routes = { parcel_sent: onParcelSent«, parcel_lost: onParcelLost», parcel_seen: onParcelSeen };
`,
    }));

  it('in a Go struct, a constant and a case', () =>
    expectOnboarded({
      'events.go': `package post

const (
	KindParcelSent Kind = "parcel_sent"
	KindParcelSeen Kind = "parcel_seen"«
	KindParcelLost Kind = "parcel_lost"»
)

type ParcelSent struct {
	ParcelID int64  \`json:"parcel_id"\`
	Carrier  string \`json:"carrier"\`
}«

type ParcelLost struct {
	ParcelID  int64  \`json:"parcel_id"\`
	LastDepot string \`json:"last_depot"\`
}»

type ParcelSeen struct {
	ParcelID int64 \`json:"parcel_id"\`
}

func decode(kind Kind) any {
	switch kind {
	case KindParcelSent:
		return &ParcelSent{}«
	case KindParcelLost:
		return &ParcelLost{}»
	case KindParcelSeen:
		return &ParcelSeen{}
	}
	return nil
}
`,
    }));

  it('in an Avro file', () => {
    const record = (name: string, doc: string, field: string) => `{
  "type": "record",
  "name": "${name}",
  "doc": "${doc}",
  "fields": [
    { "name": "parcel_id", "type": "long" },
    { "name": "${field}", "type": ["null", "string"], "default": null }
  ]
}
`;
    return expectOnboarded({
      'avro/ParcelSent.avsc': record('ParcelSent', 'It left.', 'carrier'),
      'avro/ParcelSeen.avsc': record('ParcelSeen', 'It was scanned.', 'scanner'),
      'avro/ParcelLost.avsc': `«${record('ParcelLost', 'Something new.', 'last_depot')}»`,
    });
  });

  it('in a JSON Schema', () => {
    const schema = (name: string, field: string, required = '') => `{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "${name}",
  "type": "object",
  "properties": {
    "parcel_id": { "type": "integer" },
    "${field}": { "type": ["string", "null"] }
  },
  "required": ["parcel_id"${required}]
}
`;
    return expectOnboarded({
      'schemas/parcel_sent.json': schema('parcel_sent', 'carrier', ', "carrier"'),
      'schemas/parcel_seen.json': schema('parcel_seen', 'scanner'),
      'schemas/parcel_lost.json': `«${schema('parcel_lost', 'last_depot')}»`,
    });
  });

  it('in a registry in YAML, and on a page', () =>
    expectOnboarded({
      'events.yml': `events:
  - name: parcel_sent
    description: It left the depot.
    topic: post.parcel_sent
    fields:
      - { name: parcel_id, type: int64 }
      - { name: carrier, type: string }«
  - name: parcel_lost
    description: Something new.
    topic: post.parcel_lost
    fields:
      - { name: parcel_id, type: int64 }
      - { name: last_depot, type: string }»
  - name: parcel_seen
    topic: post.parcel_seen
    fields:
      - { name: parcel_id, type: int64 }
`,
      'docs/events.md': `# Events

## parcel_sent

It left the depot.

| field | type |
| --- | --- |
| parcel_id | int64 |
| carrier | string |«

## parcel_lost

Something new.

| field | type |
| --- | --- |
| parcel_id | int64 |
| last_depot | string |»
`,
    }));

  it('in a new migration, where one made its precedent', () =>
    expectOnboarded({
      'migrations/1_sent.up.sql':
        'CREATE TABLE parcel_sent (\n  parcel_id BIGINT NOT NULL,\n  carrier TEXT,\n  UNIQUE (parcel_id, carrier)\n);\n',
      'migrations/2_seen.up.sql': 'CREATE TABLE parcel_seen (\n  parcel_id BIGINT NOT NULL\n);\n',
      'migrations/2_seen.down.sql': 'DROP TABLE parcel_seen;\n',
      'migrations/3_add_parcel_lost.up.sql':
        '«CREATE TABLE parcel_lost (\n  parcel_id BIGINT NOT NULL,\n  last_depot TEXT\n);\n»',
      'migrations/3_add_parcel_lost.down.sql': '«DROP TABLE parcel_lost;\n»',
    }));
});

describe('what is true of the precedent alone', () => {
  it('is not done by the new handler, which joins a chain of conditions', () =>
    expectOnboarded(
      {
        'handle.py': `def handle_parcel_sent(event):
    """Tells the customer."""
    send_mail(event)
    store(event)«


def handle_parcel_lost(event):
    raise NotImplementedError»


def handle_parcel_seen(event):
    store(event)


def route(kind, event):
    if kind == "parcel_sent":
        handle_parcel_sent(event)«
    elif kind == "parcel_lost":
        handle_parcel_lost(event)»
    elif kind == "parcel_seen":
        handle_parcel_seen(event)
    else:
        raise ValueError(kind)
`,
      },
      EVENT,
      [/handle_parcel_lost has no logic yet/],
    ));

  it('is open where it is a setting', () =>
    expectOnboarded(
      { 'events.yml': 'parcel_sent:\n  code: 17«\nparcel_lost:\n  code: 17»\nparcel_seen:\n  code: 18\n' },
      { ...EVENT, fields: [] },
      [/`code: 17` may hold for parcel_sent alone/],
    ));

  it('keeps a name from being registered where it keeps that from being declared', () =>
    expectOnboarded(
      {
        'events/parcel_sent.py':
          'PARCEL_SENT = Event("parcel_sent", fields=[Field("carrier", "string")], key=by("carrier"))\n',
        'events/__init__.py': 'from .parcel_sent import PARCEL_SENT\n\nEVENTS = [PARCEL_SENT]\n',
      },
      EVENT,
      [/carrier goes into `key`/, /needs a declaration/, /needs a declaration/],
    ));

  it("is left alone in a list of some events, in logic, and in another event's name", () =>
    expectOnboarded({
      'rules.py': `FINAL = ["parcel_sent", "parcel_seen"]


class ReturnParcelSent:
    carrier: str


def bill(kind):
    if kind == "parcel_sent":
        charge()
`,
    }));
});

it('is named in a list once', async () => {
  await expectOnboarded({ 'kinds.py': 'EVENTS = ["parcel_sent", "parcel_lost"]\n' });
});

it('takes no other version, and no event that only ends in the same words, for the precedent', () =>
  expectOnboarded(
    {
      'kinds.proto': 'enum Kind {\n  POST_PARCEL_SENT = 0;\n  POST_PARCEL_SENT_V2 = 1;«\n  POST_PARCEL_LOST = 2;»\n}\n',
      'other.proto': 'enum Other {\n  RAIL_PARCEL_SENT = 0;\n}\n\nmessage ParcelSent {\n  int32 wagon = 1;\n}\n',
    },
    { ...EVENT, like: 'POST_PARCEL_SENT', name: 'POST_PARCEL_LOST' },
  ));

it("a schema's tag of one value is no list of events", () =>
  expectOnboarded({
    'tasks.json': '{ "definitions": { "First": { "properties": { "type": { "enum": ["parcel_sent"] } } } } }\n',
    'kinds.json': '{ "enum": ["parcel_seen", "parcel_sent"«, "parcel_lost"»] }\n',
  }));
