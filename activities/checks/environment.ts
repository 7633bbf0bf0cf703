import type { Command } from '../../contracts/command.js';
import { TOOLCHAIN_VARIABLES } from './sandbox/toolchains.js';

/** Variables that name a file or folder of trusted certificates. */
export const CERTIFICATE_VARIABLES = [
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'PIP_CERT',
];

const ALWAYS = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'TMPDIR', 'TZ', 'LANG', 'LC_ALL', 'LC_CTYPE'],
  ...['CC', 'CXX', 'CPATH', 'LIBRARY_PATH', 'LD_LIBRARY_PATH', 'PKG_CONFIG_PATH', 'CMAKE_PREFIX_PATH', 'SDKROOT'],
  ...['PYENV_VERSION', 'RUSTUP_TOOLCHAIN', 'GOTOOLCHAIN'],
  ...TOOLCHAIN_VARIABLES,
  ...CERTIFICATE_VARIABLES,
];

/** Addresses of proxies and mirrors may hold a password, so only a command with the network gets them. */
const WITH_NETWORK = [
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'],
  ...['PIP_INDEX_URL', 'PIP_EXTRA_INDEX_URL', 'UV_DEFAULT_INDEX', 'UV_INDEX_URL', 'NPM_CONFIG_REGISTRY'],
  ...['GOPROXY', 'GOPRIVATE', 'GOSUMDB', 'GONOSUMDB'],
];

const UNATTENDED = {
  CI: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  GIT_TERMINAL_PROMPT: '0',
  // With no network, dbt would wait for its usage statistics to be sent.
  DO_NOT_TRACK: '1',
  // Python trusts bytecode whose source has the same size and second, which two commits checked out in a row can have.
  PYTHONDONTWRITEBYTECODE: '1',
};

/** What a command gets of the worker's environment: the variables listed here and those it names, and no other. */
export function buildEnvironment(command: Command): Record<string, string> {
  const names = [...ALWAYS, ...(command.network ? WITH_NETWORK : []), ...(command.env ?? [])];
  const inherited = names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]]));
  return { ...UNATTENDED, ...Object.fromEntries(inherited) };
}
