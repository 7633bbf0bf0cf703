// Bundles the workflows ahead of time, which saves every worker's start about five seconds and 130 MB.
import { chmod, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

const built = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

const { code } = await bundleWorkflowCode({
  workflowsPath: built('workflows/index.js'),
  workflowInterceptorModules: [built('workflows/bounds.js')],
  payloadConverterPath: built('workflows/bounds.js'),
  logger: new DefaultLogger('ERROR'),
});
await writeFile(built('workflow-bundle.js'), code);
await chmod(built('cli/main.js'), 0o755);
