import type { Finding } from '../../contracts/site.js';
import { readCode } from '../syntax/comments.js';
import { type Diff, type FileDiff, type Hunk, type Line, listHunks, oneLine } from '../syntax/diff.js';
import { findLanguage, LANGUAGES } from '../syntax/languages/index.js';
import { getBaseName, type Source } from '../syntax/sources.js';
import { findName, spell } from '../syntax/spellings.js';
import type { Rule } from './rule.js';

/** How tests are written in a kind of file. Each pattern is tried on one line. */
interface TestStyle {
  holds(source: Source): boolean;
  test: RegExp;
  assertion: RegExp;
  skip?: RegExp;
}

/** A framework's forms cross languages, as `assert` and `it` do, so those of all are tried on each. */
const joinForms = (form: 'test' | 'assertion' | 'skip') =>
  new RegExp(LANGUAGES.flatMap(({ tests }) => tests?.[form]?.source ?? []).join('|'));

function holdsTests({ path, category, text }: Source): boolean {
  const { tests } = findLanguage(path);
  return tests !== undefined && (category === 'test' || (tests.inline !== undefined && text.includes(tests.inline)));
}

function cutInlineTests(source: Source): string {
  const inline = findLanguage(source.path).tests?.inline;
  return (inline && readCode(source).split(inline, 1)[0]) ?? readCode(source);
}

const DBT_YAML: TestStyle = {
  holds: ({ path, text }) =>
    /\.ya?ml$/.test(path) &&
    /^\s*(data_|unit_)?tests:/m.test(text) &&
    /^(models|sources|seeds|snapshots|unit_tests):/m.test(text),
  test: /^\s*(- +|(data_)?tests: *\[.*)(unique|not_null|accepted_values|relationships|dbt_(utils|expectations)\.\w+)\b/,
  assertion: /^\s*expect:/,
  skip: /\b(severity: *["']?warn|enabled: *false|(warn|error)_if:)/i,
};

const STYLES: TestStyle[] = [
  DBT_YAML,
  { holds: holdsTests, test: joinForms('test'), assertion: joinForms('assertion'), skip: joinForms('skip') },
];

/** Assertions that hold for nearly any value, and so do not make up for one that is lost. */
const VACUOUS =
  /\bassert(True)?[\s(]+true\b|\bor True\b|\bexpect\(true\)|\.toBe(Defined|Truthy)\(|\bassert(Is)?Not(None|Null)\(|\bassert \S+ is not None\s*$/i;

/** A check that passes because its test was taken away proves nothing. */
export const testsKept: Rule = (diff) =>
  diff.edits.flatMap((edit): Finding[] => {
    const { before, path } = edit;
    if (!before) return [];
    const style = STYLES.find(({ holds }) => holds(before));
    const faults = style
      ? listHunks(edit).flatMap((hunk) => findWeakening(hunk, style, diff))
      : findDeletedQuery(edit, diff);
    return (edit.after ? faults : faults.slice(0, 1)).map((fault) => ({
      repo: diff.repo,
      path,
      rule: 'test-weakened',
      ...fault,
    }));
  });

type Weakening = Pick<Finding, 'line' | 'message'>;

const quote = ({ text }: Line) => JSON.stringify(oneLine(text).slice(0, 100));

function findWeakening({ line, removed, added }: Hunk, style: TestStyle, diff: Diff): Weakening[] {
  const matching = (lines: Line[], pattern?: RegExp) =>
    lines.filter(({ text }) => pattern?.test(text) && !VACUOUS.test(text));
  const [skip] = matching(added, style.skip).slice(matching(removed, style.skip).length);
  // A new test may come with the same guard as its neighbours.
  if (skip && matching(added, style.test).length <= matching(removed, style.test).length) {
    return [
      {
        line: skip.line,
        message: `${quote(skip)} stops tests from running or failing. Remove it, and mend what they find.`,
      },
    ];
  }
  for (const [what, pattern] of Object.entries({ test: style.test, assertion: style.assertion })) {
    const gone = matching(removed, pattern);
    const lost = gone.length > matching(added, pattern).length && gone.find((one) => !hasMoved(one, diff));
    if (!lost || isAboutRemovedName(removed.map(({ text }) => text).join('\n'), diff)) continue;
    const mend = 'Put it back. If its expected value is out of date, write the new one.';
    return [{ line, message: `The ${what} ${quote(lost)} was removed or loosened. ${mend}` }];
  }
  return [];
}

/** A dbt test may be a whole SQL file. */
const QUERY = /(^|\/)tests\/.*\.sql$/;

function findDeletedQuery({ path, before, after }: FileDiff, diff: Diff): Weakening[] {
  const isTest = before && !after && QUERY.test(path) && /\{\{\s*(ref|source)\(/.test(readCode(before));
  const isMoved = diff.edits.some(
    (edit) => edit.status === 'added' && QUERY.test(edit.path) && getBaseName(edit.path) === getBaseName(path),
  );
  if (!isTest || isMoved || isAboutRemovedName(readCode(before), diff)) return [];
  return [{ line: 1, message: 'This test was deleted. Put it back, and mend what it finds.' }];
}

/** The changed files that hold tests have the line as often as they had. */
function hasMoved({ text }: Line, { edits }: Diff): boolean {
  const count = (source?: Source) =>
    source && STYLES.some(({ holds }) => holds(source)) ? readCode(source).split(text.trim()).length - 1 : 0;
  return edits.reduce((gain, { before, after }) => gain + count(after) - count(before), 0) >= 0;
}

/** A test rightly goes with the field or the event that it is about. */
function isAboutRemovedName(text: string, { edits }: Diff): boolean {
  const tested = edits.filter(({ before, after }) => (before ?? after)?.category === 'source');
  const listNames = (side: 'before' | 'after') =>
    new Set(
      tested
        .flatMap((edit) => (edit[side] && !DBT_YAML.holds(edit[side]) ? cutInlineTests(edit[side]) : []))
        .flatMap((code) => [...new Set(code.match(/[a-z]\w{2,}/gi))])
        .map((name) => spell(name, 'snake')),
    );
  const kept = listNames('after');
  return [...listNames('before')].some((name) => !kept.has(name) && findName(text, name).length > 0);
}
