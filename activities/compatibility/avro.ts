import { getNodeValue } from 'jsonc-parser';
import { isNull, readAvro } from '../flow/extractors/avro/file.js';
import { isAvro } from '../syntax/avro.js';
import type { Source } from '../syntax/sources.js';
import { type Fault, listIntroduced, type Rule } from './rule.js';

interface AvroField {
  record: string;
  name: string;
  type: unknown;
  default?: unknown;
  aliases?: unknown;
  offset: number;
}

function readFields({ text }: Source): AvroField[] {
  try {
    return readAvro(text).records.flatMap(({ name: record, fields }) =>
      fields.map(({ node }) => ({ ...getNodeValue(node), record, offset: node.offset })),
    );
  } catch {
    // The file is broken, which another rule reports.
    return [];
  }
}

function findFault(field: AvroField, old: AvroField[]): Pick<Fault, 'rule' | 'message'> | undefined {
  const name = `${field.record}.${field.name}`;
  const branches = [field.type].flat();
  if (field.default === undefined) {
    const siblings = old.filter(({ record }) => record === field.record);
    if (!siblings.length || siblings.some((was) => [field.name, field.aliases].flat().includes(was.name)))
      return undefined;
    const mend = 'Make its type a union with "null" first and add "default": null, or give it a real default.';
    return {
      rule: 'avro-no-default',
      message: `${name} is new and has no default, so older data cannot be read. ${mend}`,
    };
  }
  if (field.default === null && !isNull(branches[0])) {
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
    const old = edit.before ? readFields(edit.before) : [];
    return listIntroduced(edit, (source) =>
      readFields(source).flatMap((field) => {
        const fault = findFault(field, old);
        return fault ? [{ ...fault, offset: field.offset, key: `${fault.rule} ${field.record}.${field.name}` }] : [];
      }),
    );
  });
