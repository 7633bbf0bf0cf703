/** The audits of a model: SQLMesh's own as lists of the columns that they are given, and the project's as queries. */
import { listSetting, locateText, toQuery } from '../../formats/sql-text.js';
import type { Definition, Extracted } from '../../graph/extractor.js';
import { plain, type Text } from '../../jinja/text.js';
import type { Place } from '../../source/place.js';
import type { Variables } from './macros.js';
import type { Model } from './properties.js';
import { renderStatements, type Template } from './render.js';
import { type Block, listItems, readCall, readProperties } from './syntax.js';

export type Audit = Template & Block & { name: string };

export interface AuditCall {
  name: string;
  args: Variables;
  place: Place;
}

/** The arguments of SQLMesh's own audits that name a column of the model, or hold an expression on its columns. */
const COLUMN_ARGUMENT = /^(columns?|column_[ab]|\w+_column|criteria|condition|row_condition|expression)$/;

export function readAuditCall(text: Text, own: Place): AuditCall {
  const call = readCall(text);
  const name = (call?.name ?? text.value).toLowerCase();
  return { name, args: readProperties(call?.inner), place: locateText(text) ?? own };
}

/** `table` is the model's name as a query has it. */
export function defineAudits(
  model: Pick<Model, 'id' | 'dialect'>,
  table: string,
  calls: AuditCall[],
  findAudit: (name: string) => Audit | undefined,
): Partial<Extracted>[] {
  const { id: relation, dialect } = model;
  return calls.map(({ name, args, place }, index) => {
    const audit = findAudit(name);
    if (!audit) {
      const texts = [...args].flatMap(([key, value]) => (COLUMN_ARGUMENT.test(key) ? listItems(value) : []));
      const keys = name.startsWith('unique_values') ? texts.map((text) => [text]) : [texts];
      const isKey = name.startsWith('unique_') && !args.has('condition');
      const label = `the audit ${name}`;
      return {
        lists: keys.flatMap((key) => listSetting(key, dialect, { relation, role: 'tests', label, place, isKey })),
      };
    }
    const defaults = readProperties(readCall(audit.properties.get('defaults') ?? plain(''))?.inner);
    const variables = new Map([...audit.variables, ...defaults, ...args, ['this_model', plain(table)]]);
    const rendered = renderStatements({ ...audit, variables }, audit.statements.slice(-1));
    const ordinal = calls.slice(0, index).filter((call) => call.name === name).length;
    const definition: Definition = {
      id: `${relation}:audit:${name}:${ordinal}`,
      kind: 'test',
      name: `${table} (audit ${name})`,
      testOf: relation,
      // An audit that is given its columns is edited where it is called.
      place: args.size ? place : audit.place,
      query: toQuery(rendered, dialect, { [table.toLowerCase()]: relation }),
    };
    return { definitions: [definition] };
  });
}
