import { adviseOnLinux } from './linux-advice.js';
import type { PathRule, Sandbox } from './policy.js';

function findMount({ path, access, isFolder }: PathRule): string[] {
  if (access === 'none') return isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
  return [access === 'write' ? '--bind' : '--ro-bind', path, path];
}

export const linux: Sandbox = {
  system: [
    ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/snap', '/nix/store', '/home/linuxbrew'],
    // The first is often a link into /run. Runtimes size their thread pools by the others.
    ...['/etc/resolv.conf', '/sys/devices/system/cpu', '/sys/fs/cgroup'],
  ],
  secrets: [
    ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/environment', '/etc/krb5.keytab'],
    ...['/etc/ssh', '/etc/ssl/private', '/etc/pki/tls/private', '/etc/kubernetes', '/etc/secrets'],
  ],
  variablesFor: () => ({ TMPDIR: '/tmp' }),
  wrap: ({ rules, network, cwd, tmp }, argv) => [
    ...['bwrap', '--unshare-all', ...(network ? ['--share-net'] : []), '--cap-drop', 'ALL'],
    ...['--die-with-parent', '--new-session', '--proc', '/proc', '--dev', '/dev', '--bind', tmp, '/tmp'],
    ...rules.flatMap(findMount),
    ...rules.flatMap(({ path, access, isFolder }) => (access === 'none' && isFolder ? ['--remount-ro', path] : [])),
    ...['--remount-ro', '/', '--chdir', cwd],
    // With a shell as process 1, bubblewrap exits only once the kernel has ended every other process inside.
    ...['--as-pid-1', '--', '/bin/sh', '-c', '"$@"; exit', 'sh', ...argv],
  ],
  advise: adviseOnLinux,
};
