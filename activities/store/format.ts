import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../../contracts/bad-input.js';
import { writeWhole } from './files.js';

/** The version of the layout of `.fieldwork/`. Raise it when an older Fieldwork would misread or spoil the folder. */
const FORMAT = 1;

export function refuseNewerFormat(home: string): void {
  const file = join(home, 'format');
  const found = existsSync(file) ? readFileSync(file, 'utf8').trim() : FORMAT;
  if (Number(found) <= FORMAT) return;
  throw new BadInput(
    `${file}: the store has format ${found}, and this Fieldwork reads up to ${FORMAT}. Upgrade Fieldwork to open it.`,
  );
}

/** Gives the folder its version, and keeps it out of any repository that it lies in. */
export async function markFolder(home: string): Promise<void> {
  for (const [name, content] of Object.entries({ format: `${FORMAT}\n`, '.gitignore': '*\n' })) {
    if (!existsSync(join(home, name))) await writeWhole(join(home, name), content);
  }
}
