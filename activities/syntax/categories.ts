/**
 * What a file seems to be. `migration`: applied already, so a new file follows it. `released`: a numbered copy of a
 * published schema. `foreign`: other people's code, a lock file or a log of past changes. A path is only a hint of it.
 */
export type FileCategory = 'source' | 'test' | 'docs' | 'migration' | 'released' | 'generated' | 'foreign';

const KEPT_BY_TOOLS =
  /(^|\/)(node_modules|dbt_packages|site-packages)\/|(^|\/)(change(log|s)|history|news|licen[cs]e|notice)(\.(md|rst|txt))?$|\.(lock|sum|svg|map)$|-lock\.(json|ya?ml)$/i;
const DBT_ARTIFACT = /(^|\/)(docs|target)\/((catalog|manifest|run_results)\.json|index\.html)$/;
const GENERATOR = /(^|\/)([^/]*(generat(e|or)|codegen)(?!d)[^/]*|gen|main|build)\.\w+$/i;

/** The first row that matches wins, unless the path also matches its exception. */
const BY_PATH: [FileCategory, RegExp, RegExp?][] = [
  ['foreign', KEPT_BY_TOOLS],
  ['foreign', /^(vendor|third[_-]?party|\.github)\/|\/vendor\/\w+\.\w+\//],
  ['generated', /\.pb\.\w+$|_pb2?(_grpc)?\.[\w.]+$|[._](gen|generated|min)\.\w+$/],
  ['generated', /(^|\/)(_*generated_*|gen)\//, GENERATOR],
  ['generated', DBT_ARTIFACT],
  [
    'test',
    /(^|\/)(\w+_)?(tests?|__tests__|__snapshots__|testdata|fixtures?|mocks?|golden|recordings|cassettes)\//,
    /^(?!.*test.*\/src\/main\/).*src\/main\//,
  ],
  ['test', /(^|\/)(examples?|samples?)\//, /(^|\/)(src|models|com|org|net|io)\/(.*\/)?(examples?|samples?)\//],
  [
    'test',
    /(^|\/)(test_[^/]*|conftest\.py)$|[._-](test|spec|unittest)s?\.\w+$|[a-z]Tests?\.\w+$|\.(csv|tsv|ndjson|jsonl|snap)$/,
  ],
  ['docs', /\.(mdx?|markdown|rst|adoc|html?)$/],
  [
    'migration',
    /(^|\/)(\w*migrations?|migrate|versions|changelogs?)\/(.*\/)?([vV]?\d|[\da-f]{12}_)[^/]*(\/\w+\.sql)?$/,
  ],
  ['migration', /(^|\/)(V\d[\d._]*__[^/]*|\d+_[^/]*\.(up|down))\.sql$/],
  ['migration', /(^|\/)(alembic|migrations?)\/versions\/(?!__init__)[^/]*\.py$/],
  ['released', /(^|\/)v?\d+[.-]\d+[.-]\d+(\/[^/]+\.(json|avsc|proto|ya?ml))?$/],
];

const SAYS_GENERATED =
  /^\W.*(@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically |code |file (is|was) )generated\b)|^\W+generated (by|from|with|via)\b/im;
const COMMENT = /^\s*(#|\/\/|\/?\*|--|<!--|\{#|"""|"\W*(notice|comment|generated|warning)\w*":)/;
/** What may stand before a header. */
const PREAMBLE = /^\W*$|^\s*(package|syntax|<\?|["']use strict|"\$)/;
const HEAD_BYTES = 2000;

export const guessCategory = (path: string): FileCategory =>
  BY_PATH.find(([, pattern, exception]) => pattern.test(path) && !exception?.test(path))?.[0] ?? 'source';

/** The name is one that a tool gives to what it installs or records, so nobody carries a change into the file. */
export const isKeptByTools = (path: string) => KEPT_BY_TOOLS.test(path) || DBT_ARTIFACT.test(path);

/** Whether the comments that open a file say that a program wrote it. A generator holds that stamp too, further down. */
export function saysGenerated(path: string, text: string): boolean {
  const lines = text.slice(0, HEAD_BYTES).split('\n');
  const end = lines.findIndex((line) => !COMMENT.test(line) && !PREAMBLE.test(line));
  const header = lines.slice(0, end < 0 ? undefined : end).filter((line) => COMMENT.test(line));
  const isGenerator = /(generat(e|or)(?!d)|codegen)[^/]*$/i.test(path);
  // Migration tools stamp the files that they scaffold, and people then own them.
  return !isGenerator && guessCategory(path) !== 'migration' && SAYS_GENERATED.test(header.join('\n'));
}

export function classifyFile(path: string, text: string): FileCategory {
  const byPath = guessCategory(path);
  return byPath !== 'foreign' && saysGenerated(path, text) ? 'generated' : byPath;
}
