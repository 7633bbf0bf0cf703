import pluralize from 'pluralize';
import { type FileRef, fileKey, type Search, type Site } from '../../contracts/site.js';
import { modelNameOf } from '../syntax/models.js';
import { isData } from '../syntax/scan.js';
import type { Source } from '../syntax/sources.js';
import { findName, wordsOf } from '../syntax/spellings.js';
import { companyOf, isClose } from './company.js';
import { byFit, type Entity, isExact, nameKey, namesEntity } from './entity.js';
import type { Followed, Mention } from './mentions.js';
import { declarationNaming, type Naming, namingOf } from './naming.js';
import { membersOf, type Place } from './places.js';
import type { Route, RouteNode } from './route.js';

/** What a place has to do with the entity, and the highest rank that this allows. */
export interface Tie {
  rank: Site['rank'];
  why: string;
  hop?: RouteNode;
  /** Only the fields around it tie it to the entity, and no name does. */
  byCompany?: boolean;
}

/** All that is known of the entity when its places are judged. */
export interface Scope {
  search: Search;
  entity: Entity;
  /** The places that are named best for the entity. */
  homes: Place[];
  route: Route;
  /** The mentions in each file that was read, lookalikes aside. */
  mentions: Map<Source, Mention[]>;
  /** The followed name is in so few files that it is likely to mean one thing throughout. */
  isRare: boolean;
  isRelative(file: FileRef): boolean;
  /** Whether a SQL file of the workspace is named for a model of this name. */
  isModel(name: string): boolean;
  /** The keys of the files that changed when the entity last gained fields. */
  changedBefore: Set<string>;
}

const subjectOf = ({ entity }: Scope) => entity.names.join(', ');

const whyNamed = ({ by, label }: Naming, scope: Scope) =>
  by === 'path' ? `the path is named for ${subjectOf(scope)}` : `it is in ${label}`;

/** The names of the table or model that a place may make, describe or test. */
function tablesOf({ declared, source, within, model }: Place): string[] {
  if (declared && source.nature !== 'test') return [declared];
  const folders = source.path.split('/').slice(-3, -1).reverse();
  return [...within.flatMap(({ name }) => name ?? []), ...folders, modelNameOf(source.path), ...(model?.reads ?? [])];
}

/** In dbt, tables of several sources may have one name. The one on the route is the one whose source it asks for. */
function isNamesake({ within }: Place, hop: RouteNode, { route }: Scope): boolean {
  const schema = within[0]?.name === 'sources' ? within[1]?.name : undefined;
  const readers = route.get(nameKey(hop.via ?? ''))?.models ?? [];
  const asked = readers.flatMap(({ source }) => source.code.match(/\bsource\s*\([^)]*\)/g) ?? []);
  return schema !== undefined && hop.distance < 0 && asked.length > 0 && !asked.some((call) => call.includes(schema));
}

function tieByRoute(place: Place, scope: Scope): Tie | undefined {
  const hop = tablesOf(place)
    .map((table) => scope.route.get(nameKey(table)))
    .find(Boolean);
  if (!hop || isNamesake(place, hop, scope)) return undefined;
  if (hop.past) return { rank: 'elsewhere', why: `${hop.name} lies past ${hop.past}, where the request stops`, hop };
  if (hop.distance === 0) return { rank: 'edit', why: `it belongs to ${hop.name}`, hop };
  const why = hop.distance < 0 ? `${hop.name} feeds ${hop.via}` : `${hop.name} reads ${hop.via}`;
  return hop.doubt ? { rank: 'consider', why: `${why}, but ${hop.doubt}`, hop } : { rank: 'edit', why, hop };
}

/** The variable that the field is taken from or put in: `order` in `order.discount`. */
export const receiverAt = (text: string, start: number) =>
  /(\w+)(?:\.|->|\[["'])$/.exec(text.slice(Math.max(0, start - 80), start))?.[1] ?? '';

/** Another declaration of the same file is the entity's, and this one has a name of its own. */
function isOutdone(place: Place, { entity, mentions }: Scope): boolean {
  const own = declarationNaming(place, entity);
  if (own.extra === 0 && (own.share === 1 || !place.within.length)) return false;
  if (isExact(entity.fitOfPath(place.source.path)) && !place.isType) return false;
  const others = new Set(mentions.get(place.source)?.map((mention) => mention.place));
  return [...others].some((other) => {
    const naming = declarationNaming(other, entity);
    return naming.share === 1 && byFit(naming, own) < 0 && (own.share < 1 || place.isType);
  });
}

/** The entity has a lineage, and the place makes or describes a model that is not on it. */
function isOffRoute(place: Place, { route, isModel }: Scope): boolean {
  if (![...route.values()].some(({ models }) => models.length)) return false;
  const describes = isData(place.source.scan) || place.source.nature === 'docs';
  return place.model !== undefined || (describes && tablesOf(place).some(isModel));
}

export function tieOf({ place, source, identifier }: Mention, scope: Scope): Tie {
  const { entity, homes } = scope;
  const byRoute = tieByRoute(place, scope);
  if (byRoute) return byRoute;
  const receiver = receiverAt(source.text, identifier.start);
  if (!place.model && isExact(entity.fit(receiver))) return { rank: 'edit', why: `it is a field of ${receiver}` };

  const naming = namingOf(place, entity);
  const company = companyOf(place, homes);
  const isAnother =
    isOutdone(place, scope) || (!isExact(naming) && (scope.isRelative(source) || isOffRoute(place, scope)));
  if (isAnother && naming.share === 1)
    return { rank: 'consider', why: `${whoseOf(place, scope)}, though their names are alike` };
  if (isAnother && company.level === 'same' && !place.select && scope.isRare) {
    return { rank: 'consider', why: `${whoseOf(place, scope)}, though they have the same fields` };
  }
  if (isAnother) return { rank: 'elsewhere', why: whoseOf(place, scope) };
  if (isExact(naming) || homes.includes(place)) return { rank: 'edit', why: whyNamed(naming, scope) };
  if (naming.share < 1) return tieByCompany(place, naming, scope);
  const isAsGood = homes.every((home) => naming.extra <= namingOf(home, entity).extra);
  const isSure = isAsGood || company.level !== 'none' || company.shared >= 4;
  return { rank: isSure ? 'edit' : 'consider', why: whyNamed(naming, scope) };
}

function whoseOf(place: Place, scope: Scope): string {
  const { declared, within, source } = place;
  const holder = isData(source.scan) ? tablesOf(place).find(scope.isModel) : within.at(-1)?.name;
  return `it belongs to ${declared ?? holder ?? modelNameOf(source.path)}, not to ${subjectOf(scope)}`;
}

/** A data file lists one table after another, and of two that resemble the entity only the closer is it. */
function hasCloserSibling(place: Place, { mentions, homes }: Scope): boolean {
  const sharedBy = (each: Place) => companyOf(each, homes).shared;
  const isSibling = (other: Place) =>
    other.within.length === place.within.length && other.within[0]?.name === place.within[0]?.name;
  const others = isData(place.source.scan) && place.source.nature !== 'test' ? (mentions.get(place.source) ?? []) : [];
  return others.some(({ place: other }) => isSibling(other) && sharedBy(other) > sharedBy(place));
}

/** For a place that is not named for the entity, and not for another one either. */
function tieByCompany(place: Place, naming: Naming, scope: Scope): Tie {
  const subject = subjectOf(scope);
  const company = companyOf(place, scope.homes);
  const why = `it stands among ${pluralize('other field', company.shared - 1, true)} of ${subject}`;
  const doubted = `${why}, but may be another entity's`;
  const changedBefore = scope.changedBefore.has(fileKey(place.source));
  const usesEntity =
    place.within.length > 0 && namesEntity(place.source.code.slice(place.start, place.end), scope.entity);
  const isBacked = naming.share >= 0.5 || usesEntity || changedBefore;
  if (isClose(company)) {
    // A type with a name of its own and some fields of its own is a neighbour, however much the two share.
    const hasOwnName = place.isType && company.level !== 'same' && naming.extra > 0;
    const isSure =
      (scope.isRare || (isBacked && company.shared >= 5)) && !hasOwnName && !hasCloserSibling(place, scope);
    return isSure
      ? { rank: 'edit', why, byCompany: !isBacked }
      : { rank: 'consider', why: doubted, byCompany: !isBacked };
  }
  if (company.level === 'some' && (isBacked || scope.isRare)) return { rank: 'consider', why: doubted };
  if (changedBefore) return { rank: 'consider', why: `this file changed when ${subject} last gained a field` };
  if (usesEntity && company.shared > 1) return { rank: 'consider', why: `the code around it names ${subject}` };
  const isOtherList = place.declared !== undefined || membersOf(place).length > 2;
  if (scope.isRare && !isOtherList) return { rank: 'consider', why: 'few files have this name' };
  return { rank: 'elsewhere', why: whoseOf(place, scope) };
}

/** Whether a file that has an event's short name also has more of its full one, and so means the same event. */
export function hasLongerForm({ path, text }: Source, { name, alias }: Followed): boolean {
  const longer = wordsOf(alias?.of ?? name)
    .slice(-wordsOf(name).length - 1)
    .join('_');
  return findName(`${path}\n${text}`, longer).length > 0;
}

/** An event or a value has no fellow fields to go by, but a name of several words is seldom used for two things. */
export function tieOfName({ place, source, followed }: Mention, scope: Scope): Tie {
  const { entity, homes, search } = scope;
  const subject = subjectOf(scope);
  if (followed.alias && !hasLongerForm(source, followed)) {
    return { rank: 'consider', why: 'this file has only the short form of the name, which may mean something else' };
  }
  const naming = namingOf(place, entity);
  if (naming.share === 1) return { rank: 'edit', why: whyNamed(naming, scope) };
  if (search.unit === 'event' && wordsOf(followed.name).length > 1) return { rank: 'edit', why: '' };
  const company = companyOf(place, homes);
  const isNamed = namesEntity(source.text, entity);
  const why = `it stands among ${company.shared - 1} of its fellows in ${subject}`;
  if (company.level === 'same' || (isClose(company) && isNamed)) return { rank: 'edit', why };
  if (isClose(company)) return { rank: 'consider', why };
  if (isNamed) return { rank: 'consider', why: `this file names ${subject}` };
  if (scope.isRare) return { rank: 'consider', why: 'few files have this name' };
  return { rank: 'elsewhere', why: `nothing here names ${subject}` };
}
