/** Text as one word of a shell line. zsh expands a word that starts with `=`. */
export const shellWord = (text: string) =>
  /^(?!=)[\w./:=@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

/** A path as one word that no program takes for an option. */
export const shellPath = (path: string) => shellWord(path.startsWith('-') ? `./${path}` : path);
