import { chmod, readdir, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'rolldown';

const built = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

// Bundling the workflows ahead of time saves every worker's start about five seconds and 130 MB.
const { code } = await bundleWorkflowCode({
  workflowsPath: built('workflows/index.js'),
  workflowInterceptorModules: [built('workflows/search-attributes.js'), built('workflows/bounds.js')],
  payloadConverterPath: built('workflows/bounds.js'),
  logger: new DefaultLogger('ERROR'),
});
await writeFile(built('workflow-bundle.js'), code);

// A person waits for each command and for the host, and Node loads a few large modules much sooner than hundreds of
// small ones. Of the dependencies, only zod is made of that many.
const commands = (await readdir(built('cli/commands'))).filter((file) => file.endsWith('.js'));
const programs = ['host/main', ...commands.map((file) => `commands/${basename(file, '.js')}`)];
await build({
  input: Object.fromEntries(programs.map((name) => [name, built(`cli/${name}.js`)])),
  platform: 'node',
  external: /^(?!zod$)[\w@]/,
  output: { dir: built('bundled'), cleanDir: true },
});

await chmod(built('cli/main.js'), 0o755);
