import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import pluralize from 'pluralize';
import which from 'which';
import { localPath } from '../../activities/store/repository.js';
import type { Tree } from '../../activities/store/tree.js';
import { shellPath } from '../../activities/syntax/shell.js';
import { BadInput } from '../../contracts/bad-input.js';
import { DEFAULT_WORKSPACE } from '../invocation/options.js';
import { chooseFreeName } from './names.js';
import { findNeeds, sortUpstreamFirst } from './recognisers/needs.js';
import { readShipping } from './recognisers/shipping.js';
import { render, type SurveyedRepo } from './render.js';
import { openSource } from './source.js';
import { runsAnything, survey } from './survey.js';

/** A repository as the workspace file in `folder` names it. The file gets committed, so no password goes into it. */
function formatUrl(folder: string, source: string): string {
  const path = localPath(source, '.');
  if (!path) return source.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, '$1@');
  const url = relative(folder, path) || '.';
  return /^[-~]|^[^/]+:/.test(url) ? `./${url}` : url;
}

/** What a repository might be called: by its folder, or by that and the one around it. */
function suggestNames(source: string): string[] {
  const [own = '', parent = ''] = source
    .replace(/\/?(\.git)?\/*$/, '')
    .replace(/^[^/]*:/, '')
    .split('/')
    .reverse();
  return [own, `${parent}-${own}`];
}

async function surveyAll(sources: string[], folder: string, withCommands: boolean): Promise<SurveyedRepo[]> {
  const scratch = await mkdtemp(join(tmpdir(), 'fieldwork-init-'));
  const repos: SurveyedRepo[] = [];
  const trees: Tree[] = [];
  try {
    for (const source of sources) {
      const url = formatUrl(folder, source);
      if (repos.some((repo) => repo.url === url)) continue;
      const name = chooseFreeName(
        suggestNames(localPath(source, '.') ?? url),
        repos.map((repo) => repo.name),
      );
      const { tree, base } = await openSource(name, source, scratch);
      trees.push(tree);
      const shipping = withCommands ? await readShipping(tree, url) : undefined;
      repos.push({ name, url, base, needs: [], shipping, ...(await survey(tree, base, withCommands)) });
    }
    for (const [index, repo] of repos.entries())
      repo.needs = await findNeeds(trees[index] as Tree, trees, withCommands);
    return sortUpstreamFirst(repos);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function summariseRepo(repo: SurveyedRepo): string {
  const held = repo.checks.filter((check) => check.held).length;
  const missing = runsAnything(repo) ? repo.programs.filter((program) => !which.sync(program, { nothrow: true })) : [];
  const parts = [
    pluralize('check', repo.checks.length - held, true),
    pluralize('generator', repo.generate.filter((step) => step.run).length, true),
    repo.needs.length && `pins ${repo.needs.map((need) => need.repo).join(' and ')}`,
    held && `${pluralize('check', held, true)} commented out`,
    missing.length && `needs ${missing.join(' and ')}, which this machine lacks`,
  ];
  return `  ${repo.name}: ${parts.filter(Boolean).join(', ')}`;
}

/** Writes a workspace file for the repositories, given as paths or git URLs, and returns what to tell the user. */
export async function writeWorkspace(
  sources: string[],
  { out, checks }: { out: string; checks: boolean },
): Promise<string> {
  if (!sources.length) throw new BadInput('Name at least one repository: a path or a git URL.');
  if (existsSync(out)) throw new BadInput(`${out} exists already. Edit it, or name another file with --out.`);
  const folder = dirname(resolve(out));
  const repos = await surveyAll(sources, folder, checks);
  const name = chooseFreeName([(repos.length === 1 && repos[0]?.name) || basename(folder)]);
  try {
    await mkdir(folder, { recursive: true });
    await writeFile(out, render(name, repos, checks), { flag: 'wx' });
  } catch (error) {
    throw new BadInput(`${out} cannot be written (${(error as Error).message}). Name another file with --out.`);
  }
  const option = resolve(out) === resolve(DEFAULT_WORKSPACE) ? '' : ` --workspace ${shellPath(out)}`;
  return [
    `Wrote ${out}, with ${pluralize('repository', repos.length, true)}${checks ? ':' : ' and no commands.'}`,
    ...(checks ? repos.map(summariseRepo) : []),
    `Read it, then see what a request would change: fieldwork run REQUEST --dry-run${option}`,
  ].join('\n');
}
