import type { Site } from '../../contracts/site.js';
import { originsOf } from '../syntax/models.js';
import { isData } from '../syntax/scan.js';
import { refOf } from '../syntax/sources.js';
import { companyOf, isClose } from './company.js';
import { isExact, nameKey } from './entity.js';
import { memberOf } from './members.js';
import { identifierOf, type Mention } from './mentions.js';
import { namingOf } from './naming.js';
import { lineOf } from './places.js';
import { presentAt } from './present.js';
import { isInTest, SEED_COLUMN, type Use, useOf } from './roles.js';
import type { RouteNode } from './route.js';
import { isSeedOnRoute } from './seeds.js';
import { useOfTable } from './tables.js';
import { type Scope, type Tie, tieOf, tieOfName } from './ties.js';

/** A mention, with what was made of it. */
export interface Judged {
  mention: Mention;
  tie: Tie;
  site: Site;
}

const EXPECTATION = /expect|golden/i;

/** An alias means the precedent only on its own side of the line that gives it. */
function aliasHolds(
  { followed: { alias }, source, place }: Mention,
  { hop, rank }: Tie,
  { route, entity }: Scope,
): boolean {
  if (!alias) return true;
  const origin = alias.place;
  const isOwn = rank === 'edit' || namingOf(place, entity).share === 1;
  if (!origin.model) return source === origin.source || (alias.side === 'after' && isOwn);
  if (place.model === origin.model) return true;
  const from = route.get(nameKey(origin.model.name));
  if (!hop || !from) return alias.side === 'before' && !place.model && rank === 'edit';
  if (alias.side === 'after') return hop.distance >= from.distance;
  return hop.distance <= from.distance && (hop !== from || place.model !== undefined);
}

/** Why a line that the entity has, and that a new name would need the like of, is still only to consider. */
function doubtAbout(mention: Mention, use: Use, tie: Tie, scope: Scope): string | undefined {
  const { source, place, followed } = mention;
  const { adds, unit, reach } = scope.search;
  if (source.nature === 'generated') return 'The file is generated, so the change belongs in what it is made from.';
  if (source.nature === 'released') return 'This is a released version, which stays as it is.';
  if (mention.lookalike) return `It is only a part of ${identifierOf(mention)}.`;
  if (reach === 'readers' && use.role !== 'reads') return '';
  if (reach === 'downstream' && liesUpstream(mention, use, tie, scope)) return 'It lies upstream.';
  if (!adds.length) return unit === 'entity' && !use.needed ? '' : undefined;
  if (!use.needed) return '';
  if (unit === 'field' && followed.alias?.side === 'before' && !followed.alias.place.model)
    return 'The new field may have another source.';
  if (use !== SEED_COLUMN && isInTest(place) && (tie.byCompany || !isWholeRecord(mention, scope)))
    return 'The test may hold as it is.';
  return undefined;
}

/** Where SQL computes the entity, what comes before the first select is its source, which stays as it is. */
function liesUpstream({ place }: Mention, { role }: Use, { hop }: Tie, { route }: Scope): boolean {
  const isComputed = ({ models }: RouteNode) => models.some(({ selects }) => selects.length);
  if (![...route.values()].some(isComputed)) return false;
  return hop ? hop.distance < 0 || !isComputed(hop) : !isInTest(place) && role !== 'describes';
}

/** A test that lists the entity's fields, one to a line or as the output to expect, must list the new one. */
function isWholeRecord({ place, source, line, text }: Mention, { homes, search, entity }: Scope): boolean {
  if (search.unit !== 'field') return false;
  const company = companyOf(place, homes);
  if (/\.(csv|tsv|ndjson|jsonl)$/.test(source.path)) return isClose(company) && EXPECTATION.test(source.path);
  if (!memberOf(lineOf(source, line))?.name.includes(text)) return false;
  const isOwnFixture = isData(source.scan) && entity.fitOfPath(source.path).share === 1;
  return isClose(company) || (isOwnFixture && company.shared >= 4);
}

/** The tables that a downstream select takes the precedent from, if none of them is on the route. */
function strangersAt({ place: { model, select }, text }: Mention, { hop }: Tie, { route }: Scope): string[] {
  if (!model || !select || !hop || hop.distance <= 0) return [];
  const origins = originsOf(model, select, [text]);
  return origins.some((table) => route.has(nameKey(table))) ? [] : origins;
}

function useAt(mention: Mention, tie: Tie, { search, homes, entity, route }: Scope): Use {
  if (search.unit === 'entity') return useOfTable(mention);
  if (mention.line === 1 && isSeedOnRoute(mention.source, route)) return SEED_COLUMN;
  const use = useOf(mention, search.unit, homes);
  const isAnother = tie.hop && tie.hop.distance > 0 && !isExact(entity.fit(tie.hop.name));
  const isTaken = !search.adds.length && mention.place.select && isAnother && use.role !== 'describes';
  return isTaken ? { ...use, role: 'reads', does: 'is read here' } : use;
}

function tieAt(mention: Mention, scope: Scope): Tie {
  const { unit } = scope.search;
  if (mention.source.nature === 'foreign') return { rank: 'elsewhere', why: 'this file is no part of the pipeline' };
  if (unit === 'entity') {
    return mention.whole
      ? { rank: 'edit', why: '' }
      : { rank: 'elsewhere', why: `it is only a part of ${identifierOf(mention)}` };
  }
  const tie = unit === 'field' ? tieOf(mention, scope) : tieOfName(mention, scope);
  const isStray = mention.lookalike && tie.rank === 'consider';
  return isStray ? { rank: 'elsewhere', why: `it is only a part of ${identifierOf(mention)}` } : tie;
}

/** The site of a mention, or nothing where an alias is only a namesake. */
export function judge(mention: Mention, scope: Scope): Judged | undefined {
  const { source, place, followed, text, line } = mention;
  const tie = tieAt(mention, scope);
  if (followed.alias && (mention.lookalike || tie.rank === 'elsewhere')) return undefined;
  if (scope.search.unit === 'field' && !aliasHolds(mention, tie, scope)) return undefined;
  const use = useAt(mention, tie, scope);
  const subject = followed.alias ? `${followed.alias.of}, as ${text},` : text;
  const site: Site = {
    ...refOf(source),
    line,
    rank: tie.rank,
    reason: `${subject} ${use.does}${tie.why && `${tie.rank === 'elsewhere' ? ', but' : ':'} ${tie.why}`}.`,
    role: use !== SEED_COLUMN && isInTest(place) ? 'tests' : use.role,
    name: text,
    generated: source.nature === 'generated',
  };
  if (tie.rank === 'elsewhere') return { mention, tie, site };

  site.present = presentAt(mention, scope.search);
  site.newFile = source.nature === 'released';
  const doubt = doubtAbout(mention, use, tie, scope);
  if (doubt !== undefined)
    return { mention, tie, site: { ...site, rank: 'consider', reason: `${site.reason} ${doubt}`.trim() } };
  const strangers = strangersAt(mention, tie, scope);
  if (!strangers.length) return { mention, tie, site };
  const isBranch = place.model?.selects.some((other) => other !== place.select && other.union === place.select?.union);
  const reason = `This select takes ${text} from ${strangers.join(', ')}, which is not on the route.`;
  const needsFiller = isBranch && scope.search.adds.length > 0 && site.rank === 'edit';
  const changes: Partial<Site> = needsFiller
    ? { name: undefined, reason: `${reason} As a UNION branch it still needs a value in that position.` }
    : { rank: 'consider', reason };
  return { mention, tie, site: { ...site, ...changes } };
}
