/** Something that is left for a person to do. */
export interface ManualStep {
  title: string;
  /** For a POSIX shell. */
  commands: string[];
}

/** One word of a command that a person will paste into a shell. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function json(body: object): string {
  return quoted(JSON.stringify(body));
}
