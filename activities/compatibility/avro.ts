import { z } from 'zod';
import { isAvro } from '../syntax/avro.js';
import { itemsOf } from '../syntax/lists.js';
import { inside, openerAt } from '../syntax/scan.js';
import type { Source } from '../syntax/sources.js';
import { type Fault, introduced, type Rule } from './rule.js';

const record = z.object({
  type: z.enum(['record', 'error']),
  name: z.string(),
  fields: z.array(
    z.object({
      name: z.string(),
      type: z.unknown(),
      default: z.unknown().optional(),
      aliases: z.array(z.string()).default([]),
    }),
  ),
});

type AvroField = z.output<typeof record>['fields'][number] & { record: string; offset: number };

function fieldsOf(source: Source): AvroField[] {
  const { scan, text } = source;
  return Array.from(text.matchAll(/"fields"\s*:\s*\[/g)).flatMap(({ 0: key, index }) => {
    const { start, end } = inside(scan, openerAt(scan, index) ?? 0);
    const places = itemsOf(scan, inside(scan, index + key.length - 1));
    try {
      const { name, fields } = record.parse(JSON.parse(text.slice(start - 1, end + 1)));
      return fields.map((field, at) => ({ ...field, record: name, offset: places[at]?.start ?? index }));
    } catch {
      // It is no record, or the file is broken, which another rule reports.
      return [];
    }
  });
}

function faultOf(field: AvroField, old: AvroField[]): Pick<Fault, 'rule' | 'message'> | undefined {
  const name = `${field.record}.${field.name}`;
  const branches = [field.type].flat();
  if (field.default === undefined) {
    const siblings = old.filter(({ record }) => record === field.record);
    if (!siblings.length || siblings.some((was) => [field.name, ...field.aliases].includes(was.name))) return undefined;
    const mend = 'Make its type a union with "null" first and add "default": null, or give it a real default.';
    return {
      rule: 'avro-no-default',
      message: `${name} is new and has no default, so older data cannot be read. ${mend}`,
    };
  }
  if (field.default === null && branches[0] !== 'null' && JSON.stringify(branches[0]) !== '{"type":"null"}') {
    const message = `${name} defaults to null, which must fit the first branch. Make its type a union with "null" first.`;
    return { rule: 'avro-null-not-first', message };
  }
  if (field.default !== null && branches[0] === 'null') {
    const message = `The default of ${name} must fit its first branch, "null". Write null without quotes, or put "null" last.`;
    return { rule: 'avro-default-mismatch', message };
  }
  return undefined;
}

/** A reader fills a field that older data lacks from its default. */
export const avroDefaults: Rule = ({ edits }) =>
  edits.flatMap((edit) => {
    if (!edit.after || !isAvro(edit.after)) return [];
    const old = edit.before ? fieldsOf(edit.before) : [];
    return introduced(edit, (source) =>
      fieldsOf(source).flatMap((field) => {
        const fault = faultOf(field, old);
        return fault ? [{ ...fault, offset: field.offset, key: `${fault.rule} ${field.record}.${field.name}` }] : [];
      }),
    );
  });
