import { type Discovery, fileKey } from '../../contracts/site.js';
import { openFlowAt } from '../search/flow.js';
import type { Run } from '../state/run.js';
import { keepDiscovery, type TrackedSite } from '../state/sites.js';

/** A table that only looked like the entity's is the entity's once a person takes it, and the flow then drafts it. */
export async function joinTakenTables(
  run: Run<'sites' | 'change' | 'evidence'>,
  found: Discovery,
  sites: TrackedSite[],
): Promise<Discovery> {
  const { subject } = found;
  const taken = sites.filter(({ byPerson, inFlow, role }) => byPerson === 'taken' && inFlow && role === 'declares');
  if (!subject || !taken.length) return found;
  const flow = await openFlowAt(run, run.snapshot.start, subject.programs);
  const columns = flow.relations.flatMap(({ id, lists }) =>
    lists
      .flatMap((list) => (list.role === 'declares' ? list.columns : []))
      .filter(({ name, place }) =>
        taken.some(
          (site) => fileKey(site) === fileKey(place) && site.name === name && site.line === flow.findLine(place),
        ),
      )
      .map(({ name }) => ({ relation: id, name })),
  );
  const relations = [...new Set([...subject.relations, ...columns.map(({ relation }) => relation)])];
  const joined = { ...found, subject: { ...subject, relations, columns: [...subject.columns, ...columns] } };
  await keepDiscovery(run, joined);
  return joined;
}
