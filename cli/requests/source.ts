import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { readText } from '../../activities/workspace/text-file.js';

type Format = 'yaml' | 'csv' | 'sentence';

interface Source {
  name: string;
  text: string;
  format: Format;
}

const FORMATS: Record<string, Format> = {
  '.json': 'yaml',
  '.yaml': 'yaml',
  '.yml': 'yaml',
  '.csv': 'csv',
  '.tsv': 'csv',
};

const ADVICE = 'Give a JSON, YAML or CSV file, "-", or a sentence in quotes.';

/** The text that an argument stands for: a file's, standard input's, or its own. */
export async function readSource(argument: string): Promise<Source> {
  if (argument === '-') return makeSource('standard input', await readText('standard input', ADVICE, process.stdin));
  if (!existsSync(argument) && !looksLikePath(argument)) return makeSource('the request', argument);
  const text = await readText(argument, ADVICE);
  return makeSource(argument, text, FORMATS[extname(argument).toLowerCase()]);
}

const makeSource = (name: string, text: string, format = guessFormat(text)): Source => ({
  name,
  text: text.normalize(),
  format,
});

/** No request is one word long. */
const looksLikePath = (argument: string) =>
  /^(?:[^\s{]+$|[.~]*[/\\]|[A-Z]:\\)/.test(argument) || extname(argument).toLowerCase() in FORMATS;

function guessFormat(text: string): Format {
  const start = text.trim().slice(0, 4096);
  if (/^(?:[{[]|---)|^[ -]*["']?template["']?:/im.test(start)) return 'yaml';
  if (!/[\r\n]/.test(start)) return 'sentence';
  if (/^[ -]*\w+:.*[\r\n]+[ -]*\w+:/m.test(start)) return 'yaml';
  return /(?:^|[,;\t|])[ "]*(?:template|entity)[ "]*[,;\t|]/im.test(start) ? 'csv' : 'sentence';
}
