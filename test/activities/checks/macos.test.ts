import { join } from 'node:path';
import { expect, it } from 'vitest';
import { macos } from '../../../activities/checks/sandbox/macos.js';
import { rulesFrom } from '../../../activities/checks/sandbox/policy.js';
import { scratch, writeFiles } from '../../support/repos.js';

function wrapped(network) {
  const folder = join(scratch(), 'a "quoted") name');
  writeFiles(folder, { '.env': '', 'store/repos/a': '' });
  const rules = rulesFrom([
    ['write', [join(folder, 'store/repos')]],
    ['none', [join(folder, '.env'), join(folder, 'store'), join(folder, 'absent')]],
    ['read', [folder]],
  ]);
  const [, , profile, ...rest] = macos.wrap({ rules, network, cwd: folder, tmp: '/private/slot' }, ['true']);
  return { folder, profile, rest };
}

it('denies by default, and lets inner paths override outer ones', () => {
  const { folder, profile, rest } = wrapped(false);
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)/);
  expect(profile.split('\n').filter((line) => line.includes('param') && !/metadata|socket/.test(line))).toEqual([
    '(allow file-read* (subpath (param "PATH_0")))',
    '(deny file-write* (subpath (param "PATH_0")))',
    '(deny file-read* file-write* (literal (param "PATH_1")))',
    '(deny file-read* file-write* (subpath (param "PATH_2")))',
    '(allow file-read* file-write* (subpath (param "PATH_3")))',
    '(allow file-read* file-write* (subpath (param "PATH_4")))',
  ]);
  const paths = [folder, `${folder}/.env`, `${folder}/store`, `${folder}/store/repos`, '/private/slot'];
  expect(rest).toEqual([...paths.flatMap((path, index) => ['-D', `PATH_${index}=${path}`]), '--', 'true']);
});

it('allows the network only when it is granted, and sockets only where it may write', () => {
  const clauses = wrapped(false).profile.match(/^\(allow network.*/gm);
  expect(clauses.map((clause) => /unix-socket \(subpath \(param "(\w+)"/.exec(clause)?.[1])).toEqual([
    'PATH_3',
    'PATH_3',
    'PATH_4',
    'PATH_4',
  ]);
  expect(wrapped(true).profile).toContain('(remote ip)');
});

it("closes both ways to another process's environment", () => {
  const { profile } = wrapped(true);
  expect(profile.match(/^.*process-info.*$/gm)).toEqual([
    '(deny process-info*)',
    '(allow process-info* (target same-sandbox))',
  ]);
  expect(profile.match(/sysctl-read.{13}/g)).toEqual(['sysctl-read (sysctl-name']);
  const prefixes = [...profile.matchAll(/sysctl-name(?:-prefix)? "(.*?)"/g)].map(([, name]) => name);
  expect(prefixes.filter((prefix) => 'kern.procargs2'.startsWith(prefix))).toEqual([]);
});

it.each([false, true])(
  "opens, of the user's temporary folder, only the part that the command is sent to",
  (network) => {
    const own = macos.variablesFor({ network }).DIRHELPER_USER_DIR_SUFFIX;
    const other = macos.variablesFor({ network: !network }).DIRHELPER_USER_DIR_SUFFIX;
    const expressions = [...wrapped(network).profile.matchAll(/#"(.*?)"/g)].map(([, source]) => new RegExp(source));
    const isOpen = (path) => expressions.some((each) => each.test(`/private/var/folders/ab/cd/T/${path}`));
    expect([`${own}/tmp.a`, `${other}/tmp.a`, 'tmp.a', 'xcrun_db'].filter(isOpen)).toEqual([`${own}/tmp.a`]);
  },
);
