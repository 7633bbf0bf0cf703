import { z } from 'zod';
import { readText } from '../../activities/workspace/text-file.js';
import { parseYaml, readYaml } from '../../activities/workspace/yaml.js';
import { BadInput, didYouMean, keyed, listOf } from '../../contracts/bad-input.js';
import { missingInputs, parseRequest, type Request } from '../../contracts/request.js';
import type { Template } from '../../contracts/template.js';
import { findTemplate, readSentence } from '../requests/index.js';

/** A past change, and the request that asks for it. */
export interface Case {
  name: string;
  request: Request;
  /** With no `repo`, the commit is in whichever repository has it. `place` is its file, line and key. */
  commits: { repo?: string; revision: string; place: string }[];
  ignore: string[];
}

const revision = z.string().regex(/^\w[\w./~^-]*$/, 'is not a commit. Write its id.');

const writtenCase = keyed({
  name: z.string().trim().min(1).optional(),
  commit: revision.optional(),
  commits: z
    .record(
      z.string(),
      listOf(revision).refine((list) => list.length > 0, 'is empty. Name a commit.'),
      'write the commits under the name of each repository.',
    )
    .optional(),
  request: z.union([z.string().trim().min(1), z.record(z.string(), z.unknown())], 'write a request or a sentence.'),
  ignore: listOf(z.string().min(1)).default([]),
}).refine(
  ({ commit, commits = {} }) => (commit === undefined) === Object.keys(commits).length > 0,
  'needs either "commit" or "commits". Write one of them.',
);

const writtenCases = z
  .array(writtenCase, 'is not a list of cases. Start each with "- commit: …".')
  .min(1, 'holds no case. Write one.');

async function readRequest(written: string | Record<string, unknown>, templates: Template[], place: string) {
  const request =
    typeof written === 'string'
      ? await readSentence(written, templates).catch((error) => {
          throw error instanceof BadInput ? new BadInput(`${place}: ${error.message}`) : error;
        })
      : written;
  const { name, inputs, report } = findTemplate(request.template, templates, place);
  if (report) throw new BadInput(`${place}: ${name} changes nothing, so no commit is like it. Remove the case.`);
  const parsed = parseRequest(inputs, { ...request, template: name }, place);
  const [missing] = missingInputs(inputs, parsed);
  if (missing) throw new BadInput(`${place}: ${missing[0]}: is missing. ${missing[1].ask} Add it to the request.`);
  return parsed;
}

/** Reads a YAML or JSON list of cases. An error names the file, the line and the key. */
export async function readCases(file: string, templates: Template[]): Promise<Case[]> {
  const text = await readText(file);
  const locateLine = readYaml(text, file)[0]?.describePlace ?? (() => file);
  const cases: Case[] = [];
  for (const [index, written] of parseYaml(writtenCases, text, file).entries()) {
    const locateKey = (...path: PropertyKey[]) =>
      `${locateLine([index, ...path])}: ${z.core.toDotPath([index, ...path])}`;
    const commits = written.commit
      ? [{ revision: written.commit, place: locateKey('commit') }]
      : Object.entries(written.commits ?? {}).flatMap(([repo, revisions]) =>
          revisions.map((revision) => ({ repo, revision, place: locateKey('commits', repo) })),
        );
    const name = written.name ?? commits[0]?.revision.slice(0, 10) ?? '';
    if (cases.some((other) => other.name === name)) {
      throw new BadInput(`${locateKey('name')}: "${name}" is used twice. Give each case a name of its own.`);
    }
    const request = await readRequest(written.request, templates, locateKey('request'));
    cases.push({ name, request, commits, ignore: written.ignore });
  }
  return cases;
}

export function selectCases(cases: Case[], wanted: string[] | undefined): Case[] {
  const names = cases.map(({ name }) => name);
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown === undefined) return cases.filter(({ name }) => wanted?.includes(name) ?? true);
  const advice = didYouMean(unknown, names) || ` The cases are: ${names.join(', ')}.`;
  throw new BadInput(`--only: there is no case "${unknown}".${advice}`);
}
