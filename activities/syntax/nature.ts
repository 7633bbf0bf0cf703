/**
 * What a file is to a change. `migration`: applied already, so a new file follows it. `released`: a numbered copy of
 * a published schema. `foreign`: other people's code, a lock file or a log of past changes.
 */
export type Nature = 'source' | 'test' | 'docs' | 'migration' | 'released' | 'generated' | 'foreign';

/** The first row that matches wins. */
const BY_PATH: [Nature, RegExp][] = [
  ['foreign', /(^|\/)(node_modules|vendor|third[_-]?party|dbt_packages|site-packages|\.github)\//],
  ['foreign', /(^|\/)(change(log|s)|history|news|licen[cs]e|notice)(\.(md|rst|txt))?$|\.(lock|sum|svg|map)$|-lock\./i],
  ['generated', /\.pb\.\w+$|_pb2?(_grpc)?\.[\w.]+$|[._](gen|generated|min)\.\w+$|\.snap$/],
  ['generated', /(^|\/)(_*generated_*|gen|__snapshots__)\/|(^|\/)(docs|target)\/(catalog|manifest|run_results)\.json$/],
  [
    'test',
    /(^|\/)(\w+_)?(tests?|__tests__|testdata|fixtures?|examples?|samples?|mocks?|golden|recordings|cassettes)\//,
  ],
  [
    'test',
    /(^|\/)(test_[^/]*|conftest\.py)$|[._-](test|spec|unittest)s?\.\w+$|[a-z]Tests?\.\w+$|\.(csv|tsv|ndjson|jsonl)$/,
  ],
  ['docs', /\.(mdx?|markdown|rst|adoc|html?)$/],
  [
    'migration',
    /(^|\/)(\w*migrations?|migrate|versions|changelogs?)\/(.*\/)?([vV]?\d|[\da-f]{12}_)[^/]*(\/\w+\.sql)?$/,
  ],
  ['migration', /(^|\/)(V\d[\d._]*__[^/]*|\d+_[^/]*\.(up|down))\.sql$/],
  ['released', /(^|\/)v?\d+[.-]\d+[.-]\d+(\/[^/]+\.(json|avsc|proto|ya?ml))?$/],
];

const SAYS_GENERATED =
  /^\W.*(@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically |code |file (is|was) )generated\b)|^\W+generated (by|from|with|via)\b/im;
const HEAD_BYTES = 1000;

export const natureOfPath = (path: string): Nature =>
  BY_PATH.find(([, pattern]) => pattern.test(path))?.[0] ?? 'source';

export function natureOf(path: string, text: string): Nature {
  const byPath = natureOfPath(path);
  // Migration tools stamp the files that they scaffold, and people then own them.
  if (byPath === 'foreign' || byPath === 'migration') return byPath;
  const comments =
    text
      .slice(0, HEAD_BYTES)
      .match(/^\s*(#|\/\/|\/?\*|--|<!--|\{#|"""|"\W*(notice|comment|generated|warning)\w*":).*/gm) ?? [];
  // A generator holds the stamp too, but in a string.
  const isGenerator = /generat|codegen/i.test(path.slice(path.lastIndexOf('/') + 1));
  return !isGenerator && SAYS_GENERATED.test(comments.join('\n')) ? 'generated' : byPath;
}
