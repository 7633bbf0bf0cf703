import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { z } from 'zod';
import { BadInput } from '../../contracts/bad-input.js';
import {
  type Knowledge,
  knowledgeFrontMatter,
  PARTS,
  type Specialist,
  specialistFrontMatter,
} from '../../contracts/specialist.js';
import { hash } from '../store/hash.js';
import { PACKAGE_ROOT } from './package-root.js';
import { readText } from './text-file.js';
import { ADDITIONS } from './workspace-file.js';
import { parseYaml } from './yaml.js';

/** The files of one kind, by name. A workspace's file replaces the package's of the same name. */
export async function filesByName(
  kind: string,
  ending: RegExp,
  folder: string | undefined,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const roots = [join(PACKAGE_ROOT, kind), ...(folder ? [join(folder, ADDITIONS, kind)] : [])];
  for (const root of roots.filter((path) => existsSync(path))) {
    for (const path of (await readdir(root, { recursive: true })).sort()) {
      const name = path.replace(ending, '').replaceAll(sep, '/');
      if (ending.test(path) && !/(^|\/)(\.|readme$)/i.test(name)) files.set(name, join(root, path));
    }
  }
  return files;
}

/** A workspace's files are read for every run, so that an edit needs no restart. The package's are read once. */
const shipped = new Map<string, string>();
const parsed = new LRUCache<string, object>({ max: 500 });

async function readPage<Schema extends z.ZodObject>(schema: Schema, name: string, file: string) {
  const isOwn = !['specialists', 'knowledge'].some((kind) => file.startsWith(join(PACKAGE_ROOT, kind)));
  const text = shipped.get(file) ?? (await readText(file));
  if (!isOwn) shipped.set(file, text);
  const [, head, body] = /^\s*(---\n.*?\n)---[ \t]*\n(.*)$/s.exec(text) ?? [];
  if (head === undefined || body === undefined) {
    throw new BadInput(`${file}:1: has no front matter. Start the file with "---", a "summary:" line and "---".`);
  }
  const version = hash(text).slice(0, 12);
  const frontMatter = (parsed.get(file + version) as z.output<Schema> | undefined) ?? parseYaml(schema, head, file);
  parsed.set(file + version, frontMatter);
  return { ...frontMatter, name, version, body: body.trim(), ...(isOwn && { isOwn }) };
}

export async function readSpecialists(folder: string | undefined): Promise<Specialist[]> {
  const files = [...(await filesByName('specialists', /\.md$/, folder))];
  return Promise.all(
    files.map(async ([name, file]) => {
      const specialist = await readPage(specialistFrontMatter, name, file);
      const lacking = PARTS.find((part) => !new RegExp(`^## ${part}\\s*\\n\\s*[^#\\s]`, 'im').test(specialist.body));
      if (lacking) throw new BadInput(`${file}: lacks the part "## ${lacking}". Add that heading, with text under it.`);
      return specialist;
    }),
  );
}

export async function readKnowledge(folder: string | undefined): Promise<Knowledge[]> {
  const files = [...(await filesByName('knowledge', /\.md$/, folder))];
  return Promise.all(files.map(([name, file]) => readPage(knowledgeFrontMatter, name, file)));
}
