import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

/** A file that replaces a module, installs Temporal's runtime or reads the peak of memory needs a process of its own. */
const OWNS_PROCESS = /\bvi\.(mock|doMock|resetModules)\(|\bRuntime\.install\(|\bmaxRSS\b/;

const CLEAN_UP = 'test/support/clean-up.ts';

const root = import.meta.dirname;
const files = readdirSync(join(root, 'test'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => `test/${path}`);

const isIntegration = (path: string) => path.startsWith('test/integration/');
const isAlone = (path: string) =>
  /^test\/integration\/[^/]+$/.test(path) || OWNS_PROCESS.test(readFileSync(join(root, path), 'utf8'));

/** Two projects, since files that can share a process are spared loading and warming the product: seconds for each. */
function defineSuite(name: string, paths: string[], testTimeout: number) {
  const test = {
    testTimeout,
    hookTimeout: 120_000,
    // This has the SDK run workflows in the test's own thread, which makes a worker's start six times cheaper. Commands
    // that tests start as processes do not inherit it.
    env: { TEMPORAL_DEBUG: 'true' },
    // In that mode each worker adds a listener to the process, and never removes it.
    execArgv: ['--disable-warning=MaxListenersExceededWarning'],
  };
  const include = paths.filter((path) => !isAlone(path));
  return [
    { test: { ...test, name, include, isolate: false, setupFiles: ['test/support/no-leaks.ts', CLEAN_UP] } },
    { test: { ...test, name: `${name}-alone`, include: paths.filter(isAlone), setupFiles: [CLEAN_UP] } },
  ];
}

export default defineConfig({
  test: {
    maxWorkers: 2,
    globalSetup: 'test/support/temporal.ts',
    projects: [
      ...defineSuite(
        'unit',
        files.filter((path) => !isIntegration(path)),
        300_000,
      ),
      ...defineSuite('integration', files.filter(isIntegration), 600_000),
    ],
  },
});
