/** A user whose password is a token that expires. */
interface Login {
  user: string;
  getToken(): Promise<string>;
  renewToken?(refused: string): Promise<string>;
}

interface Settings {
  config: string[];
  env: Record<string, string>;
}

/** By the URL of a repository. */
const logins = new Map<string, Login>();

export const setLogin = (url: string, login: Login) => void logins.set(url, login);

/** The token is in no argument, where `ps` would show it, and in no file. */
const HELPER = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$FIELDWORK_GIT_USER" "$FIELDWORK_GIT_TOKEN"; }; f`;

/** Runs a transfer with the login for the URL among its arguments, if there is one. A refused token is renewed once. */
export async function withLogin<End extends { errors: string }>(
  args: string[],
  transfer: (settings: Settings) => Promise<End>,
): Promise<End> {
  const url = args.find((arg) => logins.has(arg));
  const login = url && logins.get(url);
  if (!login) return transfer({ config: [], env: {} });
  // It answers for this host only, wherever git is redirected. The empty one drops the user's, which would store it.
  const config = ['', HELPER].map((helper) => `credential.${new URL(url).origin}.helper=${helper}`);
  const attempt = (token: string) =>
    transfer({ config, env: { FIELDWORK_GIT_USER: login.user, FIELDWORK_GIT_TOKEN: token } });
  const token = await login.getToken();
  const end = await attempt(token);
  const isRefused = /Authentication failed|returned error: 401|HTTP 401/.test(end.errors);
  return isRefused && login.renewToken ? attempt(await login.renewToken(token)) : end;
}
