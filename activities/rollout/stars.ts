import { columnsOf, finalSelect, type Model } from '../syntax/models.js';

/** The tables whose every column a model passes on by `*`, so that it gains their new columns with no edit. */
export function starredBy(model: Model): string[] {
  if (!columnsOf(model).open) return [];
  const last = finalSelect(model);
  const reached = new Set(last ? [last] : []);
  const tables: string[] = [];
  for (const select of reached) {
    for (const { start, end } of select.items.filter(({ star }) => star)) {
      const qualifier = /(\w+)["`]?\.\*/.exec(model.source.code.slice(start, end))?.[1];
      const relations = select.relations.filter(({ name, alias }) => !qualifier || [name, alias].includes(qualifier));
      for (const { name } of relations) {
        const bodies = model.selects.filter((other) => other.cte === name && other.end < select.start);
        for (const body of bodies) reached.add(body);
        if (!bodies.length) tables.push(name);
      }
    }
  }
  // Behind a macro, a loop or a subquery may stand any table that the model reads.
  return tables.length && tables.every((name) => model.reads.includes(name)) ? tables : model.reads;
}
