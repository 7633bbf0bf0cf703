// The compiler leaves the output of a deleted source behind. Removing only that, rather than the whole folder, keeps
// a worker that is running from this checkout alive through a build.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const BUNDLED = /^(workflow-bundle\.js$|bundled\b)/;

for (const path of readdirSync(dist, { recursive: true })) {
  const source = join(root, path.replace(/\.(js|d\.ts)$/, '.ts'));
  if (!BUNDLED.test(path) && !existsSync(source)) rmSync(join(dist, path), { recursive: true, force: true });
}
