/** The rules for a file's path that hold whatever the folder or branch contains. */

const LONGEST_NAME = 255;
const LONGEST_PATH = 1024;

/** Names that start with this are the folder adapter's own: its quarantine and its unfinished files. */
export const OWN_PREFIX = '.writepath';

/** `.git`, also as NTFS lets it be spelt. */
const GIT_FOLDER = /(^|\/)(\.git|git~1)[. ]*(:[^/]*)?(\/|$)/;
/** What a forge runs or obeys, in any repository. */
const FORGE_FILES = /^\.(github|gitea|forgejo)(\/|$)|^\.git(modules|lab-ci\.yml)$|(^|\/)codeowners$/;
/** What the runner trusts, and the code that its jobs run. `runner.js` would be loaded in place of `runner/`. */
const RUNNER_FILES = [
  /^(\.|(specs|plans|adapters|dist)(\/|$)|runner(\/|$|\.([cm]?[jt]sx?|json)$))/,
  /^(writepath\.yaml|(package|package-lock|npm-shrinkwrap|tsconfig)\.json)(\/|$)/,
  /(^|\/)node_modules(\/|$)/,
];

/** Equal for two names that some file system takes for one. */
export function fold(name: string): string {
  if (/^[ -~]*$/.test(name)) return name.toLowerCase();
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  return visible.normalize('NFD').toLowerCase().toUpperCase().toLowerCase().normalize('NFC');
}

export function gitFolderProblem(path: string): string | undefined {
  return GIT_FOLDER.test(fold(path)) ? "belongs to git's own files" : undefined;
}

/** Why this cannot be the path of a record. A path has one spelling only, so that one file has one key. */
export function pathProblem(path: string): string | undefined {
  if (path === '') return 'is empty';
  if (Buffer.byteLength(path) > LONGEST_PATH) return `is longer than ${LONGEST_PATH} bytes`;
  if (/[\p{Cc}\p{Cs}\p{Bidi_Control}\ufffd]/u.test(path)) return 'holds a control character or broken text';
  if (path.includes('\\')) return 'holds a backslash, where only / separates folders';
  if (path.startsWith('/')) return 'is absolute';
  for (const name of path.split('/')) {
    const folded = fold(name);
    if (folded === '..') return 'leads upwards with ..';
    if (folded === '' || folded === '.') return 'has a part that is empty or only a dot';
    if (Buffer.byteLength(name) > LONGEST_NAME) return `has a name longer than ${LONGEST_NAME} bytes`;
    if (folded.startsWith(OWN_PREFIX)) return `has a name that starts with ${OWN_PREFIX}, which is reserved`;
  }
  return gitFolderProblem(path);
}

/** For a path from the top of any repository. */
export function forgeFileProblem(path: string): string | undefined {
  return FORGE_FILES.test(fold(path)) ? 'is protected: it decides what the forge runs or who must review' : undefined;
}

/** For a path from the top of a repository that holds writepath's settings. */
export function runnerFileProblem(path: string): string | undefined {
  const folded = fold(path);
  if (!RUNNER_FILES.some((pattern) => pattern.test(folded))) return forgeFileProblem(path);
  return "is protected: it is among the runner's own settings, specs, plans, workflows or code";
}
