import { posix } from 'node:path';

/** A word with its quotes, or what ends a command. */
const TOKEN = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()`<"'\\])+|[;&|()`\n<]/gs;
const SEPARATOR = /^[;&|()`\n]$/;

/** Words after which the program is still to come. */
const LAUNCHER =
  /^(\w+=.*|[!{]|if|then|else|elif|while|until|do|env|exec|command|time|timeout|nice|nohup|xargs|npx|bunx|bundle|uvx?|poetry|pipenv|pdm|hatch|pixi|conda|micromamba|dotenv)$/;

/** Their options that take a word which is not the program. */
const LAUNCHER_VALUED = /^(-[nuespfI]|--(with[\w-]*|python|extra|group|from|package|project|env-file|name|signal))$/;

/** `text` is its options that take code, and `valued` those that take another word which is not the script. */
const INTERPRETERS: { names: RegExp; text?: RegExp; valued?: RegExp; isShell?: boolean }[] = [
  { names: /^((ba|z|da|k)?sh|source|\.)$/, text: /^-[a-z]*c[a-z]*$/, valued: /^[-+][a-z]*o$/, isShell: true },
  { names: /^(python|pypy)[\d.]*$/, text: /^-[A-Za-z]*c$/, valued: /^-[WX]$/ },
  {
    names: /^(node|tsx|ts-node|deno|bun)$/,
    text: /^(-e|-p|--eval|--print|--test|test)$/,
    valued: /^(-r|--require|--import|--loader|--env-file|--config|--tsconfig)$/,
  },
  { names: /^(ruby|perl|php|Rscript|lua|pwsh)$/, text: /^-[a-z]*e$/, valued: /^-[Ir]$/ },
];

/** Programs that execute a file which the command need not name, and their options for another file or folder. */
const RUNNERS: { names: RegExp; files: string[]; file?: RegExp; folder?: RegExp }[] = [
  { names: /^g?make$/, files: ['Makefile', 'GNUmakefile'], file: /^(-f|--(make)?file)$/, folder: /^(-C|--directory)$/ },
  { names: /^just$/, files: ['justfile', '.justfile'], file: /^(-f|--justfile)$/ },
  { names: /^task$/, files: ['Taskfile.yml', 'Taskfile.yaml'], file: /^(-t|--taskfile)$/, folder: /^(-d|--dir)$/ },
  { names: /^rake$/, files: ['Rakefile'], file: /^(-f|--rakefile)$/ },
  { names: /^tox$/, files: ['tox.ini'], file: /^-c$/ },
  { names: /^nox$/, files: ['noxfile.py'], file: /^(-f|--noxfile)$/ },
  { names: /^[gm]?awk$/, files: [], file: /^-f$/ },
  { names: /^(npm|pnpm|yarn)$/, files: ['package.json', '.npmrc'], folder: /^(-C|--prefix|--dir|--cwd)$/ },
];

const findRunner = <Row extends { names: RegExp }>(rows: Row[], word: string) =>
  rows.find(({ names }) => names.test(posix.basename(word)));

const within = (folder: string, path: string) => (/^[$/]/.test(path) ? path : posix.join(folder, path));

/** A line's simple commands, each as its words less their quotes. */
function listCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  const plain = line.replaceAll('\\\n', ' ').replace(/\$(\{PWD\}|PWD\b|\(pwd\))/g, '.');
  for (const token of plain.match(TOKEN) ?? []) {
    if (SEPARATOR.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs, '$1$2$3'));
  }
  return commands;
}

/** The words from the program on. */
function launched(words: string[]): string[] {
  if (!LAUNCHER.test(words[0] ?? '')) return words;
  const rest = words.slice(1);
  const at = rest.findIndex(
    (word, index) => !/^(-|\d|run$)/.test(word) && !LAUNCHER_VALUED.test(rest[index - 1] ?? ''),
  );
  return at < 0 ? [] : launched(rest.slice(at));
}

function runBy({ files, file, folder }: (typeof RUNNERS)[number], args: string[]): string[] {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : arg));
  const after = (option?: RegExp) => words.filter((_, index) => option?.test(words[index - 1] ?? ''));
  const named = after(file);
  return (named.length ? named : files).map((each) => within(after(folder)[0] ?? '.', each));
}

function interpretedBy({ text, valued, isShell }: (typeof INTERPRETERS)[number], args: string[]): string[] {
  for (const [index, arg] of args.entries()) {
    const next = args[index + 1] ?? '';
    if (text?.test(arg)) return isShell ? listScripts(next) : [];
    if (arg === '-m' && !isShell) {
      const module = next.replaceAll('.', '/');
      return [`${module}.py`, `${module}/__main__.py`, ...executedBy(args.slice(index + 1, index + 2))];
    }
    if (!/^([-+<]|run$)/.test(arg) && !valued?.test(args[index - 1] ?? '')) return [arg];
  }
  return [];
}

function executedBy([program = '', ...args]: string[]): string[] {
  const [interpreter, runner] = [findRunner(INTERPRETERS, program), findRunner(RUNNERS, program)];
  const itself = /^\.$|^[^./]*$/.test(program) ? [] : [program];
  if (program === 'go' && args[0] === 'run') return args.filter((arg) => /^\.\/.|\.go$/.test(arg)).slice(0, 1);
  return [...itself, ...(interpreter ? interpretedBy(interpreter, args) : runner ? runBy(runner, args) : [])];
}

/** The scripts that a shell line executes, as against the files that it gives them. */
export function listScripts(line: string): string[] {
  const folders = ['.'];
  /** By script: how many folders the line had been in when it last ran that. */
  const reached = new Map<string, number>();
  for (const command of listCommands(line)) {
    const words = launched(command);
    const current = folders.at(-1) ?? '.';
    if (words[0] === 'cd' || words[0] === 'pushd') folders.push(within(current, words[1] ?? '.'));
    for (const path of executedBy(words)) reached.set(path, folders.length);
  }
  // A `cd` in a subshell ends with it, so a script may lie in any folder that the line has been in.
  return [...reached].flatMap(([path, count]) => folders.slice(0, count).map((folder) => within(folder, path)));
}
