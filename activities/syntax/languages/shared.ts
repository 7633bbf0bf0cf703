import type { Declaration } from './language.js';

export const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
export const SLASHES = [/\/\/.*/, BLOCK_COMMENT];
export const HASH = /#.*/;
export const HTML_COMMENT = /<!--[\s\S]*?(?:-->|(?![\s\S]))/;

export const DOUBLE = /"[^"\\\n]*(?:\\\r?[\s\S][^"\\\n]*)*"/;
export const SINGLE = /'[^'\\\n]*(?:\\\r?[\s\S][^'\\\n]*)*'/;
export const TRIPLE = [/"""(?:\\[\s\S]|[^\\])*?"""/, /'''(?:\\[\s\S]|[^\\])*?'''/];
export const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'/;

export const C_KEYWORDS = 'break case const continue default do else enum false for if return switch true while';

/** `private String code;` */
export const TYPE_FIRST: Declaration = {
  pattern:
    /^(?:(?:public|private|protected|final|mutable|transient|volatile|readonly|const)\s+)*(?!(?:return|throw|delete|new|case|using|import|package|static|else|goto|val|var|let)\b)(?<type>(?:unsigned |long )*[\w.:]+(?:<.*>)?(?:\[\])?\??)\s+(?<name>\w+)(?<rest>\s*(?:=[^;]*|\{.*\})?);?$/ds,
  within: /\b(class|struct|record|public|private|protected)\b(?!.*\)\s*$)|^$/,
};

/** `code: string` */
export const NAME_FIRST =
  /^(?:(?:pub(?:\(\w+\))?|public|private|protected|readonly|declare|val|var)\s+)*(?<name>\w+|"+)[?!]?\s*:\s*(?<type>[^=;\s][^=;]*?)(?<rest>\s*(?:=[^>].*?)?);?$/ds;
