import type { Repo } from '../../contracts/workspace.js';
import { setLogin } from '../store/logins.js';
import { resolveAddress } from './address.js';
import { type Account, openAccount } from './driver/account.js';
import { runTokenCommand, useFixedToken, useIssuedTokens } from './driver/credentials.js';
import type { Provider } from './driver/forge.js';
import { createHttp } from './driver/http.js';
import { FORGES } from './forges/index.js';

/** By the worker's variables, which say who it is. */
const accounts = new WeakMap<NodeJS.ProcessEnv, Map<string, Account>>();

function findAccount(env: NodeJS.ProcessEnv, provider: Provider, key: string): Account {
  const own = accounts.get(env) ?? new Map<string, Account>();
  const account = own.get(key) ?? openAccount(provider);
  accounts.set(env, own.set(key, account));
  return account;
}

const nameCommand = ({ tokenVariable }: Provider) => `${tokenVariable}_COMMAND`;

/** The variable that tokens are issued from, if they are. An app comes first. */
const findIssuer = (provider: Provider, env: NodeJS.ProcessEnv) =>
  [provider.app?.variable, nameCommand(provider)].find((variable) => variable && env[variable]?.trim());

/** Who the worker is on a repository's forge. No call is made yet. */
export function signIn(repo: Repo, provider: Provider, env: NodeJS.ProcessEnv) {
  const { api, project } = resolveAddress(repo, provider);
  const { app, tokenVariable, tokenNeeds } = provider;
  const issuer = findIssuer(provider, env);
  // An app has its limits for each organisation that installs it.
  const account = findAccount(env, provider, issuer ? `${api} ${project.split('/')[0]}` : api);
  const issue = () =>
    app && issuer === app.variable
      ? app.issueToken(env, project, (own) => createHttp(provider, api, own, openAccount(provider)))
      : runTokenCommand(nameCommand(provider), { ...env, FIELDWORK_FORGE_API: api, FIELDWORK_FORGE_PROJECT: project });
  const credentials = issuer
    ? useIssuedTokens(issuer, account, project, issue)
    : useFixedToken(tokenVariable, env[tokenVariable]?.trim() ?? '', tokenNeeds);
  return { api, project, account, credentials };
}

/** Has git use issued tokens, which nobody could give it beforehand, for the URLs on the forge's own host. */
export function lendTokensToGit(repos: Repo[], env: NodeJS.ProcessEnv): void {
  for (const repo of repos) {
    const provider = repo.forge && FORGES[repo.forge.kind];
    if (!provider || !findIssuer(provider, env) || !/^https?:/.test(repo.url) || !URL.canParse(repo.url)) continue;
    const { origin, password } = new URL(repo.url);
    const { api, credentials } = signIn(repo, provider, env);
    const isForge = [origin, origin.replace('://', '://api.')].includes(new URL(api).origin);
    if (isForge && !password) setLogin(repo.url, { user: provider.gitUser, ...credentials });
  }
}
