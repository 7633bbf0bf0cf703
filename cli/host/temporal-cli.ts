import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

const findProgram = (program: string) => which.sync(program, { nothrow: true });

const cacheFolder = () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fieldwork');
const cachedCli = () => join(cacheFolder(), 'temporal', 'bin', 'temporal');

export const findTemporalCli = () => findProgram('temporal') ?? (existsSync(cachedCli()) ? cachedCli() : undefined);

async function installFromCondaForge(folder: string): Promise<string> {
  const conda = findProgram('micromamba') ?? findProgram('conda');
  if (!conda) throw new Error('neither micromamba nor conda is on PATH');
  const prefix = join(folder, 'conda');
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  await promisify(execFile)(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, 'temporalio-cli']);
  return join(prefix, 'bin', 'temporal');
}

/** The SDK downloads the CLI only on the way to starting a server, so one is started and stopped. */
async function downloadWithSdk(folder: string): Promise<string> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const downloadDir = await mkdtemp(join(folder, 'sdk-'));
  const executable = { type: 'cached-download', downloadDir } as const;
  const server = { executable, log: { format: 'pretty', level: 'error' }, startupTimeout: 60_000 };
  await (await TestWorkflowEnvironment.createLocal({ server })).teardown();
  const [program = 'temporal'] = await readdir(downloadDir);
  return join(downloadDir, program);
}

/** Installs beside the cache and renames, so that two installs at once never show each other half a program. */
export async function installTemporalCli(): Promise<string> {
  await mkdir(dirname(cachedCli()), { recursive: true });
  const folder = await mkdtemp(join(cacheFolder(), 'install-'));
  const failures: string[] = [];
  try {
    for (const install of [installFromCondaForge, downloadWithSdk]) {
      try {
        await rename(await install(folder), cachedCli());
        return cachedCli();
      } catch (error) {
        failures.push((error as Error).message.trim());
      }
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  throw new Error(
    `The Temporal CLI could not be installed (${failures.join('; ')}). Put \`temporal\` on PATH, or set TEMPORAL_ADDRESS.`,
  );
}
