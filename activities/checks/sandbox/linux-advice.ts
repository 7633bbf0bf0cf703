import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../syntax/shell.js';
import { PACKAGE_ROOT } from '../../workspace/package-root.js';

const RESTRICTION = 'proc/sys/kernel/apparmor_restrict_unprivileged_userns';
const CONTAINER_MARKS = ['.dockerenv', 'run/.containerenv', 'run/secrets/kubernetes.io'];

const RESTRICTED = 'AppArmor keeps user namespaces from programs that have no profile, as on Ubuntu 24.04.';

const loadProfile = (file: string, name: string) =>
  `\`sudo install -m 644 ${shellWord(file)} /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/${name}\``;

/** What to do about bubblewrap's `output`, on the machine whose files lie under `root`. */
export function adviseOnLinux(output: string, root = '/'): string {
  if (/bwrap:.*not found/.test(output)) return 'Install the package "bubblewrap".';
  const restriction = join(root, RESTRICTION);
  const isRestricted = existsSync(restriction) && readFileSync(restriction, 'utf8').trim() === '1';
  if (CONTAINER_MARKS.some((mark) => existsSync(join(root, mark)))) {
    const advice =
      'A container forbids the sandbox by default. With Compose, add `-f docker-compose.sandbox.yml`; ' +
      'elsewhere, give the container the security options in that file.';
    if (!isRestricted) return advice;
    const load = loadProfile('apparmor/fieldwork-worker', 'fieldwork-worker');
    return `${advice} On its host, ${RESTRICTED} Run ${load} there, and set FIELDWORK_APPARMOR_PROFILE=fieldwork-worker.`;
  }
  return isRestricted
    ? `${RESTRICTED} Give bubblewrap one: ${loadProfile(join(PACKAGE_ROOT, 'apparmor/fieldwork-bwrap'), 'fieldwork-bwrap')}.`
    : 'Allow bubblewrap to make user namespaces: see the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone.';
}
