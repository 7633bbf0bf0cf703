const MASK = '***';

/** Masking shorter values, such as `true` or a port, would garble logs and hide nothing. */
const SHORTEST_SECRET = 6;

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|TOKEN(_|$)|KEYS?(_[A-Z]|$)|(^|_)(PASS|PAT|AUTH|DSN|COOKIE)$|_PWD$|WEBHOOK/i;

const TOKEN_SHAPES = [
  // In a diff, each line of a removed key starts with a minus.
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\:,]*((?<=\n)-(?!----END)[\w\s+/=\\:,]*)*(-----END [A-Z ]*PRIVATE KEY-----)?/g,
  /\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})/g,
  /(?<![\w-])(sk-[\w-]{20,}|[sr]k_(live|test)_\w{16,}|xox[abeprs]-[\w-]{10,})/g,
  /\b(npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{30,}|hf_[A-Za-z0-9]{30,}|dapi[0-9a-f]{32})/g,
  /\b((AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20,})/g,
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /(?<=\bauthorization["']?: ?["']?(bearer|basic|token) )[\w.~+/=-]{8,}/gi,
  /(?<=\w:\/\/)[^\s/"'<>]{1,2000}(?=@)/g,
];

/** The forms in which programs print a value: as it is, a line at a time, in a URL, in JSON and in Base64. */
function listSecretForms(value: string): string[] {
  const encoded = [encodeURIComponent(value), JSON.stringify(value).slice(1, -1)];
  const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
  return [value, ...value.split('\n').map((line) => line.trim()), ...encoded, base64];
}

/** The latest tokens that were issued to this process, oldest first. */
const issued = new Set<string>();
const MOST_ISSUED = 200;

export function rememberSecret(value: string): void {
  issued.delete(value);
  issued.add(value);
  for (const oldest of issued) if (issued.size > MOST_ISSUED) issued.delete(oldest);
}

/** Hides the worker's secrets, the values of the variables in `granted`, and whatever is shaped like a credential. */
export function maskSecrets(text: string, granted: string[] = []): string {
  const values = Object.entries(process.env)
    .flatMap(([name, value = '']) => {
      const passwordInUrl = /:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.[1] ?? '';
      return SECRET_NAME.test(name) || granted.includes(name) ? [value, passwordInUrl] : [passwordInUrl];
    })
    .concat([...issued])
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap(listSecretForms)
    .filter((form) => form.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return [...values, ...TOKEN_SHAPES].reduce<string>((masked, secret) => masked.replaceAll(secret, MASK), text);
}
