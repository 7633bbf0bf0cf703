/** The sentences that mark a column at the start of its description, where its format has no other way. */

export const DEPRECATED =
  /(^|[.!?\n] *)[\W_]*deprecated(?=[*_]*($|[:.,;!)\]\n]| +([-–—(]|(in|since|as of|on|use)\b)))|\bthis (field|column|property) (is|has been) (now )?deprecated\b/i;

export const PERSONAL = /(^|[.!?\n] *)[\W_]*(contains )?(personal data|pii)(?=[*_]*($|[:.,;!)\]\n]| \())( \(\w+\))?/i;

export function endSentence(text: string): string {
  return /[.!?]$/.test(text.trim()) ? text.trim() : `${text.trim()}.`;
}
