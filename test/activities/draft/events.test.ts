import { describe, expect, it } from 'vitest';
import { drafted, expectDraft, expectLeft } from './drafting.js';

describe('the draft of an event', () => {
  const event = { event: 'parcel_lost', like: 'parcel_sent', fields: [] };

  it.each([
    [
      'e.proto',
      'enum Kind {\n  KIND_PARCEL_SENT = 1;\n  KIND_OTHER = 2;«\n  KIND_PARCEL_LOST = 4;»\n  reserved 3;\n}\n',
    ],
    [
      'e.py',
      "class Kind(Enum):\n    PARCEL_SENT = 'parcel_sent'\n    OTHER = 'other'«\n    PARCEL_LOST = 'parcel_lost'»\n",
    ],
    ['e.ts', "type Kind =\n  | 'parcel_sent'\n  | 'other'«\n  | 'parcel_lost'»;\n"],
    ['E.java', 'enum Kind {\n  PARCEL_SENT,\n  OTHER«,\n  PARCEL_LOST»;\n}\n'],
    [
      'e.go',
      'package e\n\nconst (\n\tKindParcelSent Kind = "parcel_sent"\n\tKindOther      Kind = "other"«\n\tKindParcelLost Kind = "parcel_lost"»\n)\n',
    ],
    ['e.rs', 'enum Kind {\n    ParcelSent,\n    Other,«\n    ParcelLost,»\n}\n'],
    [
      'e.kt',
      'enum class Kind(val id: String) {\n    PARCEL_SENT("parcel_sent"),\n    OTHER("other")«,\n    PARCEL_LOST("parcel_lost")»\n}\n',
    ],
    ['e.thrift', 'enum Kind {\n  PARCEL_SENT = 1,\n  OTHER = 2,«\n  PARCEL_LOST = 3,»\n}\n'],
    ['e.h', 'enum Kind { kParcelSent, kOther«, kParcelLost», kCount };\n'],
    ['e.json', '{"enum": ["parcel_sent", "other"«, "parcel_lost"»]}'],
  ])('copies the plain entries of %s', (path, marked) => expectDraft(path, marked, event));

  it('does not repeat a prefix that the new name has already', () =>
    expectDraft('e.proto', 'enum K {\n  V2_PARCEL_SENT = 1;«\n  V2_PARCEL_LOST = 2;»\n}\n', {
      ...event,
      event: 'V2_PARCEL_LOST',
    }));

  it.each([
    ['e.py', 'FINAL_KINDS = ["parcel_sent", "other"]\n'],
    ['e.py', 'class ParcelSent:\n    id: int\n'],
    ['e.go', 'func f() {\n\tswitch k {\n\tcase ParcelSent:\n\t\tsend()\n\t}\n}\n'],
  ])('leaves what is particular in %s open', (path, text) => expectLeft('open', path, text, /parcel_sent/, event));

  it('lists no event that nothing declares', () =>
    expectLeft('open', 'e.ts', 'type Event = ParcelSent | Other;\n', /nothing declares ParcelLost/, event));

  it('copies only the nearest of the members that are named alike', () =>
    expectDraft(
      'a.proto',
      'enum Kind {\n  PARCEL_SENT = 0;\n  RETURN_PARCEL_SENT = 1;«\n  PARCEL_LOST = 2;»\n}\n',
      event,
    ));

  it('leaves a name open that would get its prefix twice', () =>
    expectLeft('open', 'a.py', 'KINDS = [\n    POST_V1_PARCEL_SENT,\n    OTHER,\n]\n', /shortened/, {
      ...event,
      event: 'POST_API_V1_PARCEL_LOST',
    }));

  it('is not whole while the event has fields of its own', async () => {
    const { open } = await drafted(
      { 'e.json': '{"enum": ["parcel_sent"]}' },
      { ...event, fields: [{ name: 'at', nullable: true }] },
    );
    expect(open).toEqual([expect.stringContaining('its own fields')]);
  });
});
