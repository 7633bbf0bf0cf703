import { cpp } from './cpp.js';
import { go } from './go.js';
import { java } from './java.js';
import { json } from './json.js';
import { kotlin } from './kotlin.js';
import type { Language } from './language.js';
import { python } from './python.js';
import { rust } from './rust.js';
import { scala } from './scala.js';
import { thrift } from './thrift.js';
import { typescript } from './typescript.js';
import { UNPARSED } from './unparsed.js';
import { yaml } from './yaml.js';

export type { Language };

export const LANGUAGES: Language[] = [
  python,
  go,
  typescript,
  java,
  kotlin,
  scala,
  rust,
  cpp,
  thrift,
  yaml,
  json,
  ...UNPARSED,
];

const OTHER: Language = { name: 'other', paths: /./ };

export function findLanguage(path: string): Language {
  const lowered = path.toLowerCase();
  return LANGUAGES.find(({ paths }) => paths.test(lowered)) ?? OTHER;
}
