import { listInputNames } from '../../contracts/request.js';
import type { Site } from '../../contracts/site.js';
import { type FoundEntry, findEntries } from '../columns/annotations.js';
import { Refusal } from '../flow/formats/new-columns.js';
import type { Entry } from '../flow/graph/annotations.js';
import type { Flow } from '../flow/graph/flow.js';
import { type Column, formatColumn } from '../flow/graph/nodes.js';
import { getRelation } from '../flow/questions/route.js';
import { anyEdge, copies, findOrigins, walkUp } from '../flow/questions/walk.js';
import { sameName } from '../syntax/spellings.js';
import { type Asking, annotateColumns, describeWanted, keepNamed } from './annotated.js';
import { readDescription } from './annotations.js';
import { DEPRECATED, PERSONAL } from './leads.js';
import { holdsForEach } from './places.js';

/** Neither a placeholder nor a bare mark says what a column holds. */
const isWritten = (text: unknown) =>
  typeof text === 'string' &&
  !/^[^\p{L}\d]*(todo|tbd|n\/a)?[^\p{L}\d]*$/iu.test(text.replace(DEPRECATED, '').replace(PERSONAL, ''));

/** A comment may have to spell some punctuation in another way, and a mark may stand before the text. */
function isGiven(description: string, given: string): boolean {
  const flatten = (text: string) => text.replace(/[\s"\\/\p{Cc}]+/gu, '');
  const [whole, wanted] = [flatten(description), flatten(given)];
  return whole === wanted || (whole.endsWith(wanted) && (DEPRECATED.test(description) || PERSONAL.test(description)));
}

const isPage = ({ rank, path, inFlow, basis }: Site) =>
  rank === 'edit' && !inFlow && basis !== 'hint' && /\.mdx?$/.test(path);

function readGiven({ request }: Asking, name: string): string | undefined {
  const byColumn = Object.entries((request.descriptions ?? {}) as Record<string, string | null>);
  return byColumn.find(([key]) => sameName(key, name))?.[1] ?? listInputNames(request, 'description')[0];
}

/** The nearest column with a description of which this one is a plain copy, and nothing else. */
function findOriginal(flow: Flow, start: Column): FoundEntry | undefined {
  const line = new Set([start]);
  for (const column of line) {
    const described =
      column === start ? undefined : findEntries(flow, column).find(({ entry }) => isWritten(entry.description));
    if (described) return described;
    flow.resolve(getRelation(column));
    const steps = [...walkUp(flow, [column], ({ from }) => !from.shape.relation)];
    const isPlain = steps.every(({ inputs }) => inputs.length > 0 && inputs.every((input) => copies(input, column)));
    const origins = [...findOrigins(column, anyEdge)];
    if (isPlain && origins.length === 1) line.add(origins[0] as Column);
  }
  return undefined;
}

const getProject = (flow: Flow, { definition }: FoundEntry) =>
  flow.relation(definition)?.definitions.find(({ id }) => id === definition)?.project;

function chooseText(flow: Flow, column: Column, target: FoundEntry) {
  const original = findOriginal(flow, column);
  const ask = 'Give the request a "description".';
  if (!original) throw new Refusal(`${formatColumn(column)} is no plain copy of a column that is described. ${ask}`);
  const { description, template } = original.entry;
  const project = getProject(flow, target);
  if (template && project && project === getProject(flow, original)) return { description, template };
  if (template && /\{[{%]/.test(description))
    throw new Refusal(`The description that it would copy is a template. ${ask}`);
  return { description };
}

/** A mark that stands in the old description must outlive it. */
function keepMarks(old: string, text: { description: string; template?: string }) {
  const lost = [DEPRECATED, PERSONAL].filter((mark) => mark.test(old) && !mark.test(text.description));
  if (!lost.length) return text;
  if (isWritten(old))
    throw new Refusal('Its description marks it as deprecated or personal, and the new one would not.');
  return { description: `${old} ${text.description}`, template: text.template && `${old} ${text.template}` };
}

/** Each column has a description: the requested one, if the request gives any. */
export const described = annotateColumns({
  followsCopies: false,
  want(run, flow, own, found) {
    const all = keepNamed(run, own).flatMap((column) =>
      findEntries(flow, column).map((target) => ({ column, target })),
    );
    const isCustomary = ({ column, target: { entry, annotator } }: (typeof all)[number]) =>
      entry.tests || column.shape.columns.some(({ name }) => annotator.read(name)?.description);
    const declared = all.filter(({ target }) => target.entry.isWritten);
    const elsewhere = found.sites.some(isPage) ? [] : declared.length ? declared : all;
    return (all.some(isCustomary) ? all.filter(isCustomary) : elsewhere).map(({ column, target }) => {
      const given = readGiven(run, column.name);
      return {
        ...describeWanted(column, target),
        claim: given ? 'has the requested description' : 'has a description',
        holds: ({ description }: Entry) => (given ? isGiven(description, given) : isWritten(description)),
        amend: ({ description }: Entry) =>
          keepMarks(description, given ? { description: given } : chooseText(flow, column, target)),
      };
    });
  },
  holdsOutside: (run, found, isInFlow) =>
    holdsForEach(run, found, (places, column) => {
      const given = readGiven(run, column);
      const descriptions = places.flatMap(({ site, text, entry }) => {
        if (isPage(site)) return [readDescription(text, site.line)];
        return entry && !site.inFlow && site.role !== 'tests' && site.rank === 'edit'
          ? [entry.description ?? entry.doc]
          : [];
      });
      const holds = (text: unknown) => (given ? isGiven(String(text), given) : isWritten(text));
      return (isInFlow || descriptions.length > 0) && descriptions.every(holds);
    }),
});
