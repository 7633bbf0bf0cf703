import { cpp } from './languages/cpp.js';
import { avro, json, yaml } from './languages/data.js';
import { generic } from './languages/generic.js';
import { go } from './languages/go.js';
import { java } from './languages/java.js';
import type { Language } from './languages/language.js';
import { markdown } from './languages/markdown.js';
import { protobuf } from './languages/protobuf.js';
import { python } from './languages/python.js';
import { rust } from './languages/rust.js';
import { sql } from './languages/sql.js';
import { thrift } from './languages/thrift.js';
import { typescript } from './languages/typescript.js';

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
