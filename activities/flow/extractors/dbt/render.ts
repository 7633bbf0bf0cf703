/** Renders nodes and settings, and keeps each rendering until something that it asked about changes. */
import { LRUCache } from 'lru-cache';
import type { Definition } from '../../graph/extractor.js';
import { withBudget } from '../../jinja/budget.js';
import { Interpreter } from '../../jinja/interpreter.js';
import { toSql } from '../../jinja/sql.js';
import { concat, Text } from '../../jinja/text.js';
import type { Value } from '../../jinja/values.js';
import { explainLimit, RaisedError, type Rendered, renderVariants } from '../../jinja/variants.js';
import type { Place } from '../../source/place.js';
import { Context } from './context.js';
import { wholeFile } from './files.js';
import type { Node } from './nodes.js';
import { Relations } from './relations.js';
import type { ProjectLookup, Target, TargetQuestion } from './world.js';

/** In bytes, roughly. */
const CACHE_SIZE = 400_000_000;
const PIECE_SIZE = 100;

export interface Rendering extends Rendered {
  relations: Record<string, string>;
  /** The relations that it refers to and that nothing in the repository defines. */
  absent: Definition[];
  /** Every way through it sets `enabled` to false. */
  isDisabled: boolean;
  /** What its calls of `config()` set. */
  config: Map<string, Value>;
  asksForColumns: boolean;
  /** The queries that it runs while it is compiled, each made a condition, since it passes no column on. */
  lookups: ReturnType<typeof toSql>[];
}

type Question = TargetQuestion | ['macro', string, string] | ['columns', string] | ['config'];

const cache = new LRUCache<string, { rendering: Rendering; answers: [Question, string][] }>({ maxSize: CACHE_SIZE });

/** A string that changes when the answer does. Variables are not asked about: the key holds the project files. */
function answer(question: Question, world: ProjectLookup, node: Node): string {
  switch (question[0]) {
    case 'macro': {
      const file = world.findMacro(question[1], question[2])?.file;
      return file ? `${file.path} ${file.id}` : '';
    }
    case 'columns':
      return world.findColumns(question[1]).join('\n');
    case 'config':
      return `${node.properties?.path} ${node.properties?.id}`;
    default:
      return JSON.stringify(world.findTarget(...question));
  }
}

function record(world: ProjectLookup, questions: Map<string, Question>): ProjectLookup {
  const ask = <T>(question: Question, result: T) => {
    questions.set(question.join('\n'), question);
    return result;
  };
  return {
    ...world,
    findTarget: (...question) => ask(question, world.findTarget(...question)),
    findMacro: (home, name) => ask(['macro', home, name], world.findMacro(home, name)),
    findColumns: (id) => ask(['columns', id], world.findColumns(id)),
    findConfig: (name) => ask(['config'], world.findConfig(name)),
  };
}

/** `config` stops at the first call of `config()`. `columns` is the rendering that the flow has answered. */
export type Purpose = 'query' | 'config' | 'columns';

function renderAnew(node: Node, world: ProjectLookup, purpose: Purpose): Rendering {
  const relations = new Relations(world);
  const config = new Map<string, Value>();
  const ways: { isDisabled?: boolean }[] = [];
  const configure = (settings: Map<string, Value>) => {
    if (settings.has('enabled')) ways.splice(-1, 1, { isDisabled: settings.get('enabled') === false });
    // The full build is rendered first, and its word stands.
    for (const [key, value] of settings) if (!config.has(key)) config.set(key, value);
    if (purpose === 'config') throw new RaisedError();
  };
  const lookups = new Map<string, ReturnType<typeof toSql>>();
  const query = (sql: Text, tag: Place) => {
    const { parts } = concat(['select 1 as found where 1 in (', sql, '\n)']);
    const tagged = parts.map((part) => (part.origin?.place.path === tag.path ? part : { ...part, tag }));
    if (!lookups.has(sql.value)) lookups.set(sql.value, toSql(new Text(tagged), tag));
  };
  const { content = [], fault } = node.parse?.() ?? {};
  const rendered = fault
    ? { variants: [], unknowns: [fault], switchedOff: [] }
    : renderVariants(content, node.place, (interpreter, report) => {
        ways.push({});
        return new Context({ world, relations, node, configure, query }, interpreter, report).lookUp;
      });
  const [absent, asksForColumns] = [[...relations.absent.values()], relations.columnLists.size > 0];
  const isDisabled = ways.length > 0 && ways.every((way) => way.isDisabled);
  return {
    ...rendered,
    relations: relations.ids,
    absent,
    isDisabled,
    config,
    asksForColumns,
    lookups: [...lookups.values()],
  };
}

/** `stamp` changes with whatever all of the project's renderings depend on. */
export function renderNode(node: Node, world: ProjectLookup, stamp: string, purpose: Purpose): Rendering {
  const key = [purpose, node.id, node.place.path, node.file?.id, stamp].join('\n');
  const kept = cache.get(key);
  if (kept?.answers.every(([question, given]) => answer(question, world, node) === given)) return kept.rendering;
  const questions = new Map<string, Question>();
  const rendering = renderAnew(node, record(world, questions), purpose);
  const answers = [...questions.values()].map((each): [Question, string] => [each, answer(each, world, node)]);
  const size = rendering.variants.reduce(
    (sum, { text, pieces }) => sum + text.length + pieces.length * PIECE_SIZE,
    (node.file?.text.length ?? 0) + (answers.length + 10) * PIECE_SIZE,
  );
  cache.set(key, { rendering, answers }, { size });
  return rendering;
}

export interface Setting {
  value: Value;
  /** It is the same on every run. */
  certain: boolean;
  /** The relation that it is, if any. */
  target?: Target;
}

/** A value from YAML, with the Jinja in it rendered as for a full build. */
export function renderSetting(written: Value, world: ProjectLookup): Setting {
  if (!(written instanceof Text) || !written.value.includes('{')) return { value: written, certain: true };
  let certain = true;
  const decide = () => {
    certain = false;
    return false;
  };
  const relations = new Relations(world);
  const interpreter = new Interpreter(
    { lookUp: (name) => context.lookUp(name), decide },
    wholeFile(world.project.file),
  );
  const context: Context = new Context({ world, relations }, interpreter, () => {});
  try {
    const value = withBudget(() => context.render(written));
    return { value, certain, target: withBudget(() => relations.find(value)) };
  } catch (error) {
    if (!(error instanceof RaisedError)) explainLimit(error);
    return { value: undefined, certain: false };
  }
}
