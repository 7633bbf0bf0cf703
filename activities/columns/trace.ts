/** Answers a search from the flow, and tells the search of all other files what is settled. */

import { BadInput } from '../../contracts/bad-input.js';
import { LIMITS } from '../../contracts/limits.js';
import { type FileRef, fileKey, type Search, type Site, type Subject, type Traced } from '../../contracts/site.js';
import { planFields } from '../flow/edit/plan.js';
import type { Flow } from '../flow/graph/flow.js';
import type { Column, Relation } from '../flow/graph/nodes.js';
import { listColumns } from '../flow/questions/entity.js';
import { findUses, type Use } from '../flow/questions/impact.js';
import { getRelation, type NewField, type Route } from '../flow/questions/route.js';
import { carries, sortUpstreamFirst, walkDown, walkUp } from '../flow/questions/walk.js';
import { listReaderSites } from './readers.js';
import { listBystanders, listLookalikes, listRouteSites } from './route-sites.js';
import { distinctSites, listColumnSites } from './sites.js';
import { findStops, keepComputed, locateAll, pickPrecedent, recallRoute, rememberColumns } from './subject.js';
import { listBeyondSight, listUnread, noteSwitchedOff } from './unseen.js';

export interface Question {
  search: Search;
  /** Each of the entity's names, with its relations in tiers. */
  tiers: Relation[][][];
  repos: string[];
  programs: Subject['programs'];
  /** The value is made by an expression, or has a source of its own. */
  isComputed: boolean;
  /** It only reports, so what lies upstream is of no concern. */
  isReport: boolean;
  /** For a move of readers: where they are to go. */
  target?: Relation[];
  fieldsOn(route: Route, subject: Subject): NewField[];
}

export interface Answer {
  traced: Traced;
  sites: Site[];
  subject?: Subject;
  /** The relations that the entity names, whether they have the column or not. */
  entity: Relation[];
  uses: Use[];
  notes: string[];
  picked?: string;
  choices?: string[];
}

/**
 * Where the entity has a relation of some format, the others of that format are known to be other relations. Where it
 * has none, it may have another name there, and those files are left to the search by name.
 */
function listSettled(flow: Flow, relations: Iterable<Relation>): Set<string> {
  const classifyFile = (file: FileRef) => `${file.repo} ${flow.settled.get(fileKey(file))}`;
  const families = new Set(
    [...relations].flatMap((relation) =>
      [relation, ...relation.definitions]
        .filter(({ place }) => flow.settled.has(fileKey(place)))
        .map(({ place }) => classifyFile(place)),
    ),
  );
  return new Set(
    [...flow.settled].flatMap(([key, family]) => (families.has(`${key.split('/')[0]} ${family}`) ? key : [])),
  );
}

function tell(flow: Flow, follow: string[], entity: Relation[], columns: Column[], stops: string[]): Traced {
  const relations = sortUpstreamFirst(flow, [...entity, ...columns.map(getRelation)]);
  const names = new Set(
    columns
      .map(({ name }) => name)
      .filter((name) => name && !follow.some((own) => own.toLowerCase() === name.toLowerCase())),
  );
  const files = relations
    .filter(({ definitions }) => definitions.length)
    .map(({ place: { repo, path } }) => ({ repo, path }));
  return {
    settled: listSettled(flow, columns.length ? relations : []),
    follow,
    aliases: [...names],
    relations: relations.map((relation) => ({
      name: relation.name,
      columns: flow.resolveShape(relation).columns.map(({ name }) => name),
      isEntity: entity.includes(relation),
    })),
    stops,
    route: [...new Map(files.map((file) => [fileKey(file), file])).values()],
  };
}

function refuseTooMany(sites: Site[]): Site[] {
  const edits = sites.filter(({ rank }) => rank === 'edit');
  if (edits.length > LIMITS.sites)
    throw new BadInput(
      `The change has over ${LIMITS.sites} sites to edit. Narrow it with "until", or name a rarer precedent.`,
    );
  // The rest need nothing, and say so only for the record.
  return [
    ...edits,
    ...sites.filter((site) => site.rank !== 'edit' && (site.basis === 'hint' || site.unread)),
    ...sites.filter((site) => site.rank !== 'edit' && site.basis !== 'hint' && !site.unread).slice(0, LIMITS.sites / 4),
  ];
}

function traceAddition(
  flow: Flow,
  question: Question,
  like: string,
  located: Column[],
  subject: Subject,
): Pick<Answer, 'sites'> & { columns: Column[] } {
  const { search } = question;
  const route = recallRoute(flow, subject, like);
  const fields = question.fieldsOn(route, subject);
  const { tasks } = planFields(route, fields);
  const spellNames = (relation: Relation, names: string[]) =>
    fields.filter(({ name }) => names.includes(name)).map((field) => field.getForm(relation).name);
  const columns = [...route.relations.values()]
    .flat()
    .filter((column) => !subject.startsAtEntity || !route.upstream.has(column));
  const known = new Set([...route.relations.keys(), ...located.map(getRelation)]);
  const lookalikes = subject.startsAtEntity
    ? []
    : listLookalikes(flow, known, route.entity.map(getRelation), like, search.entity);
  const sites = [...listRouteSites(route, tasks, spellNames), ...listBystanders(route, search.adds), ...lookalikes];
  const lost = tasks
    .filter(({ state, needs }) => state === 'open' && needs === 'sight')
    .map(({ relation }) => relation);
  const files = new Set(sites.map(fileKey));
  sites.push(...listBeyondSight(flow, lost, like).filter((site) => !files.has(fileKey(site))));
  return { sites: distinctSites(sites), columns: columns.length ? columns : located };
}

export function traceColumns(flow: Flow, question: Question): Answer {
  const { search, tiers, repos, programs } = question;
  const named = locateAll(flow, tiers, undefined, false);
  const { names: stops, ...until } = findStops(flow, search.until, repos);
  if (search.unit === 'entity') {
    const traced = {
      ...tell(flow, search.follow, named.relations, [], stops),
      settled: listSettled(flow, named.relations),
    };
    const subject = named.relations.length
      ? { ...until, programs, columns: [], relations: named.relations.map(({ id }) => id) }
      : undefined;
    return {
      traced,
      subject,
      entity: named.relations,
      uses: [],
      notes: [],
      choices: named.choices,
      sites: listReaderSites(flow, named.relations, question.target ?? []),
    };
  }
  const isAddition = search.adds.length > 0;
  const picked = search.follow.length || !isAddition ? undefined : pickPrecedent(flow, named.relations, search);
  const follow = picked ? [picked.name] : search.follow;
  const located = follow.map((name) => locateAll(flow, tiers, name, !question.isReport));
  const found = located.flatMap(({ columns }) => columns);
  const choices = follow.length ? located.find((each) => each.choices)?.choices : named.choices;
  if (!found.length || choices)
    return {
      traced: tell(flow, follow, named.relations, [], stops),
      sites: [],
      entity: named.relations,
      uses: [],
      notes: [],
      choices,
    };

  const isDeclared = found.some(
    (column) =>
      getRelation(column).lists.some(({ role }) => role === 'declares') && getRelation(column).kind !== 'seed',
  );
  const startsAtEntity = search.reach === 'downstream' || (question.isComputed && !isDeclared);
  const columns = startsAtEntity && question.isComputed ? keepComputed(flow, found) : found;
  const entity = [...new Set(columns.map(getRelation))];
  const subject: Subject = {
    ...until,
    programs,
    columns: rememberColumns(columns),
    relations: entity.map(({ id }) => id),
    startsAtEntity,
  };
  const uses = isAddition ? [] : findUses(flow, columns);
  const own = isAddition ? traceAddition(flow, question, follow[0] ?? '', columns, subject) : undefined;
  const above = own || question.isReport ? [] : walkUp(flow, columns, carries);
  const along =
    own?.columns ?? [...above, ...walkDown(flow, columns, carries).columns].filter(({ shape }) => shape.relation);
  const traced = tell(flow, follow, entity, along, stops);
  const names = [...follow, ...traced.aliases].map((name) => name.toLowerCase());
  const notes = noteSwitchedOff(flow, along.map(getRelation), names);
  const unread = listUnread(flow, traced, names);
  const sites = own?.sites ?? listColumnSites(flow, columns, uses, !question.isReport);
  const listed =
    question.isReport && sites.length > LIMITS.sites
      ? sites.map((site): Site => ({ ...site, rank: 'consider' }))
      : sites;
  return { traced, sites: refuseTooMany([...listed, ...unread]), subject, entity, uses, notes, picked: picked?.why };
}

export const listColumnNames = (flow: Flow, relations: Relation[]) => [
  ...new Set(relations.flatMap((each) => listColumns(flow, each).map(({ name }) => name))),
];
