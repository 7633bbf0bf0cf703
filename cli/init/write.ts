import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import pluralize from 'pluralize';
import { localPath } from '../../activities/store/repository.js';
import type { Tree } from '../../activities/store/tree.js';
import { shellPath } from '../../activities/syntax/shell.js';
import { BadInput } from '../../contracts/bad-input.js';
import { DEFAULT_WORKSPACE } from '../invocation/options.js';
import { chooseFreeName } from './names.js';
import { findNeeds, sortUpstreamFirst } from './recognisers/needs.js';
import { openProject, type Project } from './recognisers/project.js';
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

async function surveyAll(sources: string[], folder: string, withCommands: boolean, scratch: string) {
  const opened: { name: string; url: string; tree: Tree; top: Project }[] = [];
  for (const source of sources) {
    const url = formatUrl(folder, source);
    if (opened.some((repo) => repo.url === url)) continue;
    const taken = opened.map((repo) => repo.name);
    const name = chooseFreeName(suggestNames(localPath(source, '.') ?? url), taken);
    const { tree, base } = await openSource(name, source, scratch);
    opened.push({ name, url, tree, top: openProject(tree, await tree.paths(), base) });
  }
  const pinning = sortUpstreamFirst(
    await Promise.all(opened.map(async (repo) => ({ ...repo, needs: await findNeeds(repo, opened, withCommands) }))),
  );
  const linkNeeds = pinning.flatMap(({ needs }) => needs.flatMap((need) => need.linkNeeds));
  const repos: SurveyedRepo[] = [];
  for (const { name, url, tree, top, needs } of pinning) {
    const links = withCommands ? linkNeeds.filter(({ repo }) => repo === name) : undefined;
    const shipping = withCommands ? await readShipping(top, url) : undefined;
    repos.push({ name, url, base: top.base, needs, shipping, ...(await survey(tree, top, links)) });
  }
  return { repos, trees: pinning.map(({ tree }) => tree) };
}

/** A workspace file that has just been written, and the base commits that it was written from. */
export interface Written {
  out: string;
  name: string;
  withCommands: boolean;
  repos: SurveyedRepo[];
  trees: Tree[];
}

/**
 * Writes a workspace file for the repositories, given as paths or git URLs. Their trees last as long as `body`. With
 * `mayBeWritten`, a file that is already just what would be written will do.
 */
export async function withWrittenWorkspace<Value>(
  sources: string[],
  { out, checks, mayBeWritten }: { out: string; checks: boolean; mayBeWritten?: boolean },
  body: (written: Written) => Value | Promise<Value>,
): Promise<Value> {
  if (!sources.length) throw new BadInput('Name at least one repository: a path or a git URL.');
  const taken = new BadInput(`${out} exists already. Edit it, or name another file with --out.`);
  const isThere = existsSync(out);
  if (isThere && !mayBeWritten) throw taken;
  const folder = dirname(resolve(out));
  const scratch = await mkdtemp(join(tmpdir(), 'fieldwork-init-'));
  try {
    const { repos, trees } = await surveyAll(sources, folder, checks, scratch);
    const name = chooseFreeName([(repos.length === 1 && repos[0]?.name) || basename(folder)]);
    const text = render(name, repos, checks);
    if (isThere && (await readFile(out, 'utf8').catch(() => '')) !== text) throw taken;
    try {
      await mkdir(folder, { recursive: true });
      if (!isThere) await writeFile(out, text, { flag: 'wx' });
    } catch (error) {
      throw new BadInput(`${out} cannot be written (${(error as Error).message}). Name another file with --out.`);
    }
    return await body({ out, name, withCommands: checks, repos, trees });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Writes the file again with some checks commented out and their fallbacks in, unless a person has edited it meanwhile. */
export async function holdChecks(written: Written, checks: { repo: string; check: string }[], held: string) {
  const { out, name, withCommands } = written;
  if ((await readFile(out, 'utf8')) !== render(name, written.repos, withCommands)) return false;
  const isListed = (repo: SurveyedRepo, step: { name: string }) =>
    checks.some((each) => each.repo === repo.name && each.check === step.name);
  const repos = written.repos.map((repo) => ({
    ...repo,
    checks: repo.checks
      .flatMap((step) => (step.fallback && isListed(repo, step) ? [step, step.fallback] : step))
      .map((step) => (isListed(repo, step) ? { ...step, held } : step)),
  }));
  await writeFile(out, render(name, repos, withCommands));
  return true;
}

function summariseRepo(repo: SurveyedRepo): string {
  const held = repo.checks.filter((check) => check.held).length;
  const parts = [
    pluralize('check', repo.checks.length - held, true),
    pluralize('generator', repo.generate.filter((step) => step.run).length, true),
    repo.needs.length && `pins ${repo.needs.map((need) => need.repo).join(' and ')}`,
    held && `${pluralize('check', held, true)} commented out`,
    runsAnything(repo) && repo.lacks.length && `needs ${repo.lacks.join(' and ')}, which this machine lacks`,
  ];
  return `  ${repo.name}: ${parts.filter(Boolean).join(', ')}`;
}

export function summariseWorkspace({ out, repos, withCommands }: Written): string {
  const head = `Wrote ${out}, with ${pluralize('repository', repos.length, true)}`;
  return withCommands ? [`${head}:`, ...repos.map(summariseRepo)].join('\n') : `${head} and no commands.`;
}

export function suggestDryRun({ out }: Written): string {
  const option = resolve(out) === resolve(DEFAULT_WORKSPACE) ? '' : ` --workspace ${shellPath(out)}`;
  return `Read it, then see what a request would change: fieldwork run REQUEST --dry-run${option}`;
}
