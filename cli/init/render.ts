import { stringify } from 'yaml';
import type { FoundNeed } from './recognisers/needs.js';
import type { Step } from './recognisers/project.js';
import type { Shipping } from './recognisers/shipping.js';
import { runsAnything, type Survey } from './survey.js';

export interface SurveyedRepo extends Survey {
  name: string;
  url: string;
  base: string;
  needs: FoundNeed[];
  shipping?: Shipping;
}

const USUAL_BASES = ['main', 'master'];

/** A value on one line, so that `# ` before it makes it a comment. JSON is YAML too. */
function inline(value: unknown): string {
  const yaml = stringify(value, { collectionStyle: 'flow', lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
  return /\p{Cc}/u.test(yaml) ? JSON.stringify(value) : yaml;
}

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
const commented = (line: string) => `# ${line}`;

/** A key with its list. Steps that are held are commented out below their reason, and the key too if all are. */
function renderList(key: string, steps: Partial<Step>[]): string[] {
  if (!steps.length) return [];
  const isHeld = steps.every(({ held }) => held);
  const sorted = steps.toSorted((a, b) => (a.held ?? '').localeCompare(b.held ?? ''));
  const items = sorted.flatMap(({ held, ...step }, index) => [
    ...(held && held !== sorted[index - 1]?.held ? [commented(held)] : []),
    held && !isHeld ? commented(`- ${inline(step)}`) : `- ${inline(step)}`,
  ]);
  const lines = [`${key}:`, ...indented(items)];
  return isHeld ? lines.map(commented) : lines;
}

function renderSetup(repo: SurveyedRepo): string[] {
  if (!repo.setup.length) return [];
  const line = repo.setup.join(' && ').replaceAll(/ && (?=\S)/g, ' &&\n');
  const isLong = line.length > 100 && !/\p{Cc}/u.test(repo.setup.join(''));
  const lines = isLong ? ['setup: >-', ...indented(line.split('\n'))] : [`setup: ${inline(repo.setup.join(' && '))}`];
  if (runsAnything(repo)) return lines;
  return repo.checks.length ? lines.map(commented) : [];
}

function renderNeeds({ needs }: SurveyedRepo): string[] {
  const items = needs.flatMap(({ repo, link, bump }) => [
    `- repo: ${inline(repo)}`,
    ...indented(Object.entries({ link, bump }).flatMap(([key, line]) => (line ? `${key}: ${inline(line)}` : []))),
  ]);
  return items.length ? ['needs:', ...indented(items)] : [];
}

/** What would open pull requests, or split them, is the team's choice, and so is written as a comment. */
function renderShipping({ forge, ci, migrations, changelog }: Shipping): string[] {
  const offers = [
    ...(forge ? ['For pull requests, give "url" as the forge has it, and add:', `forge: ${forge}`] : []),
    ...(forge && ci.length ? [`ci: ${inline(ci)}`] : []),
    ...(migrations.length
      ? [
          'To merge and deploy migrations first:',
          `parts: ${inline([{ name: 'migration', paths: migrations, deployed: 'person' }])}`,
        ]
      : []),
  ];
  return [...(changelog ? [`changelog: ${inline(changelog)}`] : []), ...offers.map(commented)];
}

function renderRepo(repo: SurveyedRepo, withCommands: boolean): string[] {
  const cannotRun = withCommands && repo.generate.some(({ run }) => !run);
  const keys = [
    `url: ${inline(repo.url)}`,
    ...(USUAL_BASES.includes(repo.base) ? [] : [`base: ${inline(repo.base)}`]),
    ...renderSetup(repo),
    ...(cannotRun ? ['# Outputs are never edited. Give an entry its "run" and "inputs" to have them made again.'] : []),
    ...renderList('generate', repo.generate),
    ...(repo.format ? [`format: ${inline(repo.format)}`] : []),
    ...renderList(
      'checks',
      repo.checks.map((check) => ({ ...check, fallback: undefined })),
    ),
    ...(withCommands && !repo.checks.length
      ? ['# No check was recognised. Add one:', '# checks: [{ name: test, run: make test }]']
      : []),
    ...renderNeeds(repo),
    ...(repo.shipping ? renderShipping(repo.shipping) : []),
  ];
  return [`- name: ${inline(repo.name)}`, ...indented(keys)];
}

const ABOUT_COMMANDS = [
  "# Commands are shell lines, run in a private checkout of their repository's committed files.",
  '# Only "setup" has the network, unless a command says "network: true".',
];

const ABOUT_PROOF = [
  '',
  '# Sends a sample value in at the source, and finds it at the far end.',
  '# proof: ./trace.sh',
];

export function render(name: string, repos: SurveyedRepo[], withCommands: boolean): string {
  const lines = [
    '# A Fieldwork workspace. Paths are relative to this file.',
    ...(withCommands ? ABOUT_COMMANDS : []),
    `name: ${inline(name)}`,
    '',
    'repos:',
    ...repos.flatMap((repo, index) => [...(index ? [''] : []), ...indented(renderRepo(repo, withCommands))]),
    ...(withCommands ? ABOUT_PROOF : []),
  ];
  return `${lines.join('\n')}\n`;
}
