/** `fieldwork doctor`: tries everything that a run depends on, and says how to mend what fails. */
import type { OpenWorkspace } from '../../activities/workspace/index.js';
import { readSettings } from '../../contracts/settings.js';
import { type Options, openNamedWorkspace } from '../invocation/options.js';
import { print, printJson, type Style } from '../terminal/print.js';
import { type Diagnosis, examine } from './diagnosis.js';
import { checkGit, checkSandbox, checkSigning, INSTALL_GIT } from './machine.js';
import { examineModels } from './models.js';
import { checkCluster, checkEmbeddedHost } from './temporal.js';
import { checkForge, checkPages, checkRepository, checkStore } from './workspace.js';

const STYLES: Record<Diagnosis['outcome'], Style> = { ok: 'green', note: 'yellow', fault: 'red' };

const CREDENTIALS = "and that git's credentials on this machine may read and push there.";

function examineWorkspace(opened: OpenWorkspace): Promise<Diagnosis>[] {
  const { repos } = opened.workspace;
  return [
    examine('workspace', () => checkPages(opened)),
    ...repos.map((repo) =>
      examine(`repository ${repo.name}`, () => checkRepository(repo, opened), `Check its "url", ${CREDENTIALS}`),
    ),
    ...repos.filter((repo) => repo.forge).map((repo) => examine(`forge ${repo.name}`, () => checkForge(repo))),
    examine(
      'store',
      () => checkStore(opened),
      `Check that ${opened.home} is yours. If "store" is set, check its URL, ${CREDENTIALS}`,
    ),
  ];
}

/** A fault in the workspace file or the environment leaves out only what depends on it. */
async function diagnose(options: Options): Promise<Diagnosis[]> {
  const looks: Promise<Diagnosis | Diagnosis[]>[] = [examine('git', checkGit, INSTALL_GIT)];
  async function needed<Value>(subject: string, read: () => Promise<Value>): Promise<Value | undefined> {
    return read().catch((error) => void looks.push(examine(subject, () => Promise.reject(error))));
  }
  const opened = await needed('workspace', () => openNamedWorkspace(options));
  if (opened) looks.push(...examineWorkspace(opened));
  const settings = await needed('environment', async () => readSettings(process.env));
  if (settings) {
    if (process.env.TEMPORAL_ADDRESS) looks.push(checkCluster(settings));
    else if (opened)
      looks.push(examine('temporal', () => checkEmbeddedHost(options), 'Run `fieldwork stop`, and try again.'));
    const { committer } = settings;
    if (committer) looks.push(examine('commits', () => checkSigning(committer)));
    looks.push(
      examine('sandbox', () => checkSandbox(settings)),
      ...examineModels(settings.model, opened),
    );
  }
  return (await Promise.all(looks)).flat();
}

function show(diagnoses: Diagnosis[]): void {
  const width = Math.max(...diagnoses.map(({ subject }) => subject.length));
  for (const { outcome, subject, detail, mend } of diagnoses) {
    const head = `${outcome.padEnd(5)}  ${subject.padEnd(width)}  `;
    const lines = [...detail.split('\n'), mend].filter(Boolean);
    print(head + lines.join(`\n${' '.repeat(head.length)}`), STYLES[outcome]);
  }
}

export default async function doctor(options: Options): Promise<number> {
  const diagnoses = await diagnose(options);
  if (options.json) printJson(diagnoses);
  else show(diagnoses);
  return diagnoses.some(({ outcome }) => outcome === 'fault') ? 1 : 0;
}
