// What programs outside Fieldwork can lean on, as one line for each name.
import { readdirSync, readFileSync } from 'node:fs';

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const load = (path) => import(new URL(`../../dist/${path}.js`, import.meta.url).href);
const all = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

/** The files whose types reach a caller, through an export or as JSON. */
const TYPED = ['client', 'worker', 'client/fieldwork', 'client/batch', 'contracts/result', 'contracts/decisions'];

/** Objects whose keys are data. */
const MAPS = ['usageBySpecialist', 'versions', 'request', 'inputs', 'example', 'numbers'];

function pathsIn(value, prefix) {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${prefix}[]`));
  if (!value || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    `${prefix}.${key}`,
    ...(MAPS.includes(key) ? [] : pathsIn(inner, `${prefix}.${key}`)),
  ]);
}

function keysIn(schema, prefix) {
  if (!schema || typeof schema !== 'object') return [];
  return [
    ...(schema.enum ?? []).map((value) => `${prefix}=${value}`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
      `${prefix}.${key}`,
      ...keysIn(inner, `${prefix}.${key}`),
    ]),
    ...[schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])].flatMap((inner) => keysIn(inner, prefix)),
  ];
}

function declared(file) {
  const text = read(`dist/${file}.d.ts`).replace(/\/\*.*?\*\//gs, '');
  const bodies = text.matchAll(/^(?:export )?(?:declare )?(?:interface|class) (\w+).*?^\}/gms);
  const members = [...bodies].flatMap(([body, owner]) =>
    all(body, /^ {4}(?:readonly )?(?!constructor)(\w+)\??[:(]/gm).map((name) => `member ${owner}.${name}`),
  );
  if (file.includes('/')) return members;
  const names = [
    ...all(text, /^export (?:type )?\{([^}]*)\}/gm).flatMap((list) => all(list, /(\w+)\s*(?:,|$)/g)),
    ...all(text, /^export (?:declare )?(?:interface|type|class|const|function) (\w+)/gm),
  ];
  return [...members, ...names.map((name) => `export ${file} ${name}`)];
}

async function flagsOf(fieldwork) {
  const help = await fieldwork('--help');
  const lines = [];
  for (const command of all(help.slice(help.indexOf('Making a change')), /^ {2}([a-z]+)\b/gm)) {
    const flags = all(await fieldwork(command, '--help'), /(?:^ {2}|, )(--?[a-z][a-z-]*)/gm);
    lines.push(`command ${command}`, ...flags.map((flag) => `flag ${command} ${flag}`));
  }
  return lines;
}

/**
 * `fieldwork` runs a command in a workspace that has `runId` among its ended runs, and resolves with its output.
 * `handles` are open workflows, which say what they can be sent.
 */
export async function surfaceOf({ fieldwork, runId, handles }) {
  const lines = [
    ...TYPED.flatMap(declared),
    ...Object.keys(JSON.parse(read('package.json')).exports).map((path) => `entry ${path}`),
    ...Object.keys(await load('workflows/index')).map((type) => `workflow ${type}`),
    ...all(read('contracts/settings.ts'), /^ {2}([A-Z_]+):/gm).map((name) => `variable ${name}`),
    ...readdirSync(new URL('../../schemas', import.meta.url), { recursive: true })
      .filter((path) => path.endsWith('.json'))
      .flatMap((path) => keysIn(JSON.parse(read(`schemas/${path}`)), `key ${path.slice(0, -5)} `)),
    ...(await flagsOf(fieldwork)),
  ];
  for (const args of [['status', runId], ['list'], ['templates'], ['stats'], ['learn'], ['prune', '--dry-run']]) {
    lines.push(...pathsIn(JSON.parse(await fieldwork(...args, '--json')), `json ${args[0]} `));
  }
  for (const handle of handles) {
    const { definition } = await handle.query('__temporal_workflow_metadata');
    for (const kind of ['query', 'signal', 'update']) {
      const names = definition[`${kind}Definitions`].map(({ name }) => name).filter((name) => !name.startsWith('__'));
      lines.push(...names.map((name) => `${kind} ${name}`));
    }
    lines.push(...pathsIn(await handle.query('progress'), 'query progress '));
  }
  return [...new Set(lines)].sort();
}
