import { existsSync } from 'node:fs';
import { readTemplates } from '../../activities/workspace/index.js';
import type { Template } from '../../contracts/template.js';
import { TEMPLATES } from '../../workflows/templates/index.js';
import { DEFAULT_WORKSPACE, type Options, openNamedWorkspace } from '../invocation/options.js';
import { print, printJson } from '../terminal/print.js';

function printTemplate({ name, summary, stages, inputs }: Template): void {
  const keys = Object.entries(inputs).map(([key, { optional, default: preset }]) =>
    optional || preset !== undefined ? `[${key}]` : key,
  );
  print(name, 'bold');
  print(`  ${summary}`);
  print(`  stages: ${stages.map((stage) => stage.name).join(' → ')}`);
  print(`  inputs: ${keys.join(', ')}\n`);
}

export default async function templates(options: Options): Promise<void> {
  const hasWorkspace = options.workspace !== undefined || existsSync(DEFAULT_WORKSPACE);
  const all = await readTemplates(hasWorkspace ? (await openNamedWorkspace(options)).folder : undefined, TEMPLATES);
  if (!options.json) return all.forEach(printTemplate);
  printJson(
    all.map(({ name, summary, stages, inputs, example }) => ({
      name,
      summary,
      stages: stages.map((stage) => ({ name: stage.name, specialists: stage.specialists })),
      inputs,
      example,
    })),
  );
}
