import { basename, posix } from 'node:path';
import type { FileRef } from '../../contracts/site.js';
import type { Tree } from '../store/tree.js';
import { tellsOfFailure } from './excerpt.js';

interface Place extends FileRef {
  line: number;
}

interface Mention {
  name: string;
  line: number;
  /** Lower tells more. */
  rank: number;
}

const MOST_PLACES = 20;
const LONGEST_LINE = 1000;
const RANK = { error: 0, frame: 1, named: 2, aside: 3 };

const PATH = String.raw`(?<![^\s"'\`(\[<=,:])(?<path>[^\s"'\`()\[\]<>=,:]+\.\w+)`;

/** How tools name a place. A name that fits no tracked file is dropped later, so rows may match widely. */
const FORMS: { tools: string; pattern: RegExp; rank: number; innermostLast?: boolean }[] = [
  { tools: 'Python', pattern: /File "(?<path>[^"]+)", line (?<line>\d+)/g, rank: RANK.frame, innermostLast: true },
  {
    tools: 'pytest',
    pattern: /^(?<path>[^:]+\.py):(?<line>\d+):( in \S+)? ?$/g,
    rank: RANK.frame,
    innermostLast: true,
  },
  { tools: 'Node, Java, Rust', pattern: RegExp(String.raw`^\s+(at|❯) .*?${PATH}:(?<line>\d+)`, 'g'), rank: RANK.frame },
  { tools: 'sqlfluff', pattern: /^== \[(?<path>.+)\] FAIL/g, rank: RANK.error },
  { tools: 'dbt', pattern: /(Error|Failure) in \w+ \S+ \((?<path>[^)]+)\)/g, rank: RANK.error },
  { tools: 'tsc', pattern: /^(?<path>[^(]+)\((?<line>\d+),\d+\): /g, rank: RANK.error },
  { tools: 'gcc, Go, buf, ruff', pattern: /^(?<path>[\w./][^:]* [^:]*\.\w+):(?<line>\d+):/g, rank: RANK.error },
  { tools: 'the same, rustc, Maven', pattern: RegExp(String.raw`${PATH}:\[?(?<line>\d+)`, 'g'), rank: RANK.error },
  { tools: 'scripts', pattern: RegExp(`^${PATH}: (line (?<line>\\d+))?`, 'g'), rank: RANK.frame },
  { tools: 'any other', pattern: RegExp(String.raw`${PATH}(\W{1,3}line (?<line>\d+))?`, 'g'), rank: RANK.named },
];

const WARNS = /(^|: |\[)(warning|WARNING|\w+Warning)\b/;
const ASIDE = /: (note|In | {2,}required )|^In file included from|^\s+from \S+:\d+[,:]$/;

/** sqlfluff, ESLint and dbt give the line below the file's name. */
const LINE_BELOW = /^L: *(\d+) \||^\s+(\d+):\d+\s+error|^\s+line (\d+)$/;

function findMentions(log: string): Mention[] {
  const lines = log.split('\n').map((line) => line.slice(0, LONGEST_LINE));
  const mentions: Mention[] = [];
  let traceback: Mention[] = [];
  for (const [index, text] of lines.entries()) {
    // rustc and ruff say what kind of finding it is on the line above the arrow.
    const heading = /^\s*--> /.test(text) ? (lines[index - 1] ?? '') : text;
    if (WARNS.test(heading)) continue;
    const [, ...numbers] = lines.slice(index + 1, index + 3).flatMap((next) => [...(LINE_BELOW.exec(next) ?? [])]);
    const below = numbers.find(Boolean);
    for (const { pattern, rank, innermostLast } of FORMS) {
      if (rank === RANK.named && !below && !tellsOfFailure(text)) continue;
      const found = [...text.matchAll(pattern)].map(({ groups }) => ({
        name: groups?.path ?? '',
        line: Number(groups?.line ?? below ?? 0),
        rank: ASIDE.test(heading) || /^(note|help):/.test(heading) ? RANK.aside : rank,
      }));
      if (innermostLast) traceback.unshift(...found);
      else mentions.push(...found);
      if (rank === RANK.frame && found.length) break;
    }
    if (/^[\w.]+(Error|Exception)\b|^E {2,}/.test(text)) {
      mentions.push(...traceback);
      traceback = [];
    }
  }
  return [...mentions, ...traceback].sort((a, b) => a.rank - b.rank);
}

const INSTALLED = /(^|\/)(node_modules|site-packages|dist-packages)\//;

/** The one tracked file that a tool means by `name`, which may be relative to any folder that the tool worked in. */
function fileNamed(name: string, namesakes: FileRef[], repo: string | undefined): FileRef | undefined {
  const path = posix.normalize(name.replace(/^\/\/(?!\/)/, '')).replace(/^(\.\.\/)+/, '');
  const own = namesakes.filter((file) => file.repo === repo);
  const endsAlike = (file: FileRef) => `/${file.path}`.endsWith(`/${path}`);
  // dbt names the compiled copy of a model.
  const compiled = /^target\/(?:run|compiled)\/[^/]+\/(.+)/.exec(path)?.[1];
  // A CI job names files by where its runner checked the repository out.
  const onRunner =
    path.startsWith('/') && !INSTALLED.test(path) ? own.filter((file) => path.endsWith(`/${file.path}`)) : [];
  const readings = [
    name.startsWith('../') ? namesakes.filter((file) => `${file.repo}/${file.path}` === path) : [],
    own.filter((file) => file.path === path),
    namesakes.filter((file) => `${file.repo}/${file.path}` === path),
    ...(INSTALLED.test(path) ? [] : [own.filter(endsAlike), namesakes.filter(endsAlike)]),
    namesakes.filter((file) => compiled && `/${file.path}`.endsWith(`/${compiled}`)),
    onRunner.toSorted((a, b) => b.path.length - a.path.length).slice(0, 1),
  ];
  const files = readings.find((reading) => reading.length);
  return files?.length === 1 ? files[0] : undefined;
}

/** The tracked files that a failure's log names, most telling first. `repo` is where the command ran. */
export async function findPlaces(log: string, trees: Tree[], repo?: string): Promise<Place[]> {
  const mentions = findMentions(log);
  const filesByName = new Map<string, FileRef[]>(mentions.map(({ name }) => [basename(name), []]));
  for (const tree of trees) {
    for (const path of await tree.paths()) filesByName.get(basename(path))?.push({ repo: tree.repo, path });
  }
  const places: Place[] = [];
  for (const { name, line } of mentions) {
    const file = fileNamed(name, filesByName.get(basename(name)) ?? [], repo);
    if (!file) continue;
    const inFile = places.filter((place) => place.repo === file.repo && place.path === file.path);
    if (!inFile.some((place) => !line || place.line === line)) places.push({ ...file, line: line || 1 });
    if (places.length === MOST_PLACES) break;
  }
  return places;
}
