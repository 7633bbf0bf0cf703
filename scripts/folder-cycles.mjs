// Fails if folders of the source import each other, directly or round a longer circle. Biome sees only cycles of files.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const SOURCE = ['activities', 'cli', 'client', 'contracts', 'worker', 'workflows'];

/** For each folder, the folders that it imports, each with one file that does so. */
const imports = new Map();
for (const top of readdirSync('.').filter((name) => SOURCE.includes(name))) {
  for (const name of readdirSync(top, { recursive: true }).filter((each) => each.endsWith('.ts'))) {
    const file = posix.join(top, name);
    const folder = posix.dirname(file);
    if (!imports.has(folder)) imports.set(folder, new Map());
    for (const [, target] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)) {
      const other = posix.dirname(posix.join(folder, target));
      if (other !== folder) imports.get(folder).set(other, file);
    }
  }
}

const cleared = new Set();

function visit(path) {
  const folder = path.at(-1);
  if (cleared.has(folder)) return;
  for (const other of imports.get(folder)?.keys() ?? []) {
    if (!path.includes(other)) {
      visit([...path, other]);
      continue;
    }
    const circle = [...path.slice(path.indexOf(other)), other];
    const steps = circle.slice(1).map((next, index) => `  ${imports.get(circle[index]).get(next)} imports ${next}/`);
    console.error(`These folders import each other. Move what they share below them:\n${steps.join('\n')}`);
    process.exitCode = 1;
  }
  cleared.add(folder);
}

for (const folder of imports.keys()) visit([folder]);
