import { cpp } from './cpp.js';
import { avro, json, yaml } from './data.js';
import { generic } from './generic.js';
import { go } from './go.js';
import { java } from './java.js';
import type { Language } from './language.js';
import { markdown } from './markdown.js';
import { protobuf } from './protobuf.js';
import { python } from './python.js';
import { rust } from './rust.js';
import { sql } from './sql.js';
import { thrift } from './thrift.js';
import { typescript } from './typescript.js';

const LANGUAGES = [sql, yaml, avro, json, markdown, protobuf, thrift, python, go, typescript, java, rust, cpp];

export const TEMPLATE_SUFFIX = /\.(j2|jinja2?|tmpl|tpl|template|in)$/i;

/** A template, such as `orders.sql.j2`, has the language of what it renders. */
export function languageOf(path: string): Language {
  const name = path.toLowerCase().replace(TEMPLATE_SUFFIX, '');
  return LANGUAGES.find(({ files }) => files.test(name)) ?? generic;
}

/** The language of a block of code in Markdown, whose tag is a language's name or a file's extension. */
export const languageTagged = (tag: string) =>
  LANGUAGES.find(({ name }) => name === tag.replace('javascript', 'typescript')) ?? languageOf(`.${tag}`);
