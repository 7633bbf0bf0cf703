import { BadInput } from '../../contracts/bad-input.js';
import type { Repo } from '../../contracts/workspace.js';
import type { Provider } from './driver/forge.js';

/** The API and the project: as the workspace states them, else as the repository's URL implies. */
export function resolveAddress({ name, url, forge }: Repo, provider: Provider): { api: string; project: string } {
  const page = parsePageUrl(url);
  const stated = forge?.api?.replace(/\/+$/, '');
  // A forge may be served under a path, which its API's address then starts with too.
  const root = stated && new URL(stated).pathname.replace(/\/api\/v\d+$/, '/');
  const path = root && page?.pathname.startsWith(root) ? page.pathname.slice(root.length) : page?.pathname;
  const segments = (path ?? '')
    .replace(/\.git\/?$/, '')
    .split('/')
    .filter(Boolean);
  const implied = page && segments.length > 1 ? provider.locate(page.origin, segments) : undefined;
  const api = stated ?? implied?.api;
  const project = forge?.project ?? implied?.project;
  if (api && project) return { api, project };
  const example = `{ kind: ${forge?.kind}, api: ${provider.locate('https://HOST', []).api}, project: OWNER/NAME }`;
  throw new BadInput(`${name}: forge: its url does not say where on ${provider.name} it is. Write forge: ${example}`);
}

/** The web page of a git URL. The user and the port of an SSH address say nothing of it. */
function parsePageUrl(url: string): URL | undefined {
  const ssh =
    /^(?:ssh|git|git\+ssh):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(url) ??
    /^(?:[^/@:]+@)?([^/:]{2,}):(?!\/\/)(.+)$/.exec(url);
  const page = ssh ? `https://${ssh[1]}/${ssh[2]}` : url;
  return /^https?:\/\//.test(page) && URL.canParse(page) ? new URL(page) : undefined;
}
