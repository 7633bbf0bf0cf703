/*
 * This isolates less than bubblewrap. A command can see the size and dates of files that it cannot read, and can leave
 * temporary files or a confined process behind. A test that starts a server needs `network: true`, and commands write to
 * $TMPDIR, where a socket's path must fit in 104 bytes. To try it on a Mac: `npx vitest run test/integration/sandbox`.
 */

import type { PathRule, Policy, Sandbox } from './policy.js';

const SYSCTL_GROUPS = ['hw.', 'machdep.', 'vm.', 'sysctl.', 'net.routetable.', 'kern.os', 'kern.max', 'kern.tcsm_'];
const SYSCTLS = [
  ...['kern.argmax', 'kern.bootargs', 'kern.boottime', 'kern.hostname', 'kern.ngroups', 'kern.secure_kernel'],
  ...['kern.usrstack64', 'kern.version', 'security.mac.lockdown_mode_state'],
];

const filters = (kind: string, names: string[]) => names.map((name) => `(${kind} "${name}")`).join(' ');

/*
 * `(deny default)` does not cover looking at other processes. Either that or a sysctl with no name to deny it by gives
 * away the worker's environment, keys and all, so the first is denied outright and sysctls are allowed one by one.
 */
const PROCESSES = `(deny process-info*)
(allow process-exec process-fork)
(allow process-info* (target same-sandbox))
(allow signal (target same-sandbox))
(allow mach-priv-task-port (target same-sandbox))
(allow sysctl-read ${filters('sysctl-name-prefix', SYSCTL_GROUPS)} ${filters('sysctl-name', SYSCTLS)})
(allow sysctl-write (sysctl-name "kern.tcsm_enable") (sysctl-name "kern.grade_cputype"))`;

/** What compilers and runtimes need of the system. The keychain, the pasteboard and launching apps are left out. */
const SERVICES = `(allow ipc-posix-sem ipc-posix-shm)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.PowerManagement.control"))`;

/** The last two are for /bin/sh, which keeps here-documents there whatever TMPDIR says, if it may write the folder. */
const FILES = `(allow file-read-metadata file-test-existence file-map-executable)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* (regex #"^/private/(var/)?tmp/sh-thd[^/]*$"))
(allow file-write-data (literal "/private/tmp") (literal "/private/var/tmp"))`;

/**
 * Apple's mktemp and compilers ignore TMPDIR for the user's own temporary and cache folders, which hold other programs'
 * files, and the list by which xcrun finds git. This name moves them to a folder within. Set-up has the network, so it
 * must not meet what a model's code left there.
 */
const getSubfolder = ({ network }: Policy) => (network ? 'fieldwork-online' : 'fieldwork-offline');

const NETWORK = `(allow network* (local ip) (remote ip))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration")
  (global-name "com.apple.dnssd.service")
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.trustd")
  (global-name "com.apple.trustd.agent"))`;

function writeClauses({ access, isFolder }: PathRule, index: number): string[] {
  const where = `(${isFolder ? 'subpath' : 'literal'} (param "PATH_${index}"))`;
  if (access === 'read') return [`(allow file-read* ${where})`, `(deny file-write* ${where})`];
  // Programs look at each folder on the way to one that they may use.
  if (access === 'none') return [`(deny file-read* file-write* ${where})`, `(allow file-read-metadata ${where})`];
  // A program's own processes talk over sockets that are files.
  return [
    `(allow file-read* file-write* ${where})`,
    `(allow network-bind network-inbound (local unix-socket ${where}))`,
    `(allow network-outbound (remote unix-socket ${where}))`,
  ];
}

/** Paths go in as parameters, so that no name can be read as part of the profile. A later clause overrides an earlier. */
function wrap(policy: Policy, argv: string[]): string[] {
  const rules: PathRule[] = [...policy.rules, { path: policy.tmp, access: 'write', isFolder: true }];
  const profile = [
    ...['(version 1)', '(deny default)', PROCESSES, SERVICES, FILES],
    `(allow file-read* file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/[0TC]/${getSubfolder(policy)}(/|$)"))`,
    ...(policy.network ? [NETWORK] : []),
    ...rules.flatMap(writeClauses),
  ];
  const parameters = rules.flatMap(({ path }, index) => ['-D', `PATH_${index}=${path}`]);
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...parameters, '--', ...argv];
}

export const macos: Sandbox = {
  system: [
    ...['/usr', '/bin', '/sbin', '/etc', '/opt', '/nix/store', '/Applications', '/System/Library', '/System/Cryptexes'],
    ...['/System/Volumes/Preboot', '/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java'],
    ...['/Library/Preferences', '/var/select', '/var/db/dyld', '/var/db/timezone', '/var/db/xcode_select_link'],
    ...['/var/db/DarwinDirectory', '/System/iOSSupport', '/etc/resolv.conf'],
  ],
  // Homebrew's servers keep their data in the last two.
  secrets: ['/etc/ssh', '/etc/master.passwd', '/etc/krb5.keytab', '/opt/homebrew/var', '/usr/local/var'],
  variablesFor: (policy) => ({ TMPDIR: policy.tmp, DIRHELPER_USER_DIR_SUFFIX: getSubfolder(policy) }),
  wrap,
  advise: () => 'macOS cannot start a sandbox inside another: run Fieldwork from a plain terminal.',
};
