/** The source of a regular expression, with no `u` flag, that matches just this text. */
export const escapeRegExp = (text: string) => text.replace(/\W/g, '\\$&');
