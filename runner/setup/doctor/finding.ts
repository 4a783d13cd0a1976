import { describeMistake, InputError, OutageError } from '../../model/errors.ts';

type CheckName =
  | 'settings'
  | 'keys'
  | 'secrets'
  | 'workflows'
  | 'forge'
  | 'approvers'
  | 'ledger-protection'
  | 'branch-protection'
  | 'environments'
  | 'read-access'
  | 'write-access'
  | 'same-records';

/** `unchecked`: it cannot be seen from here. `outage`: a system that was asked gave no usable answer. */
export type Verdict =
  { status: 'ok'; message: string } | { status: 'problem' | 'unchecked' | 'outage'; message: string; fix: string };

export type Finding = Verdict & { check: CheckName; spec?: string };

export const ok = (message: string): Verdict => ({ status: 'ok', message });
export const problem = (message: string, fix: string): Verdict => ({ status: 'problem', message, fix });
export const unchecked = (message: string, fix: string): Verdict => ({ status: 'unchecked', message, fix });

/** The problems, or else one line that says that all is well. */
export function orOk(problems: readonly Verdict[], message: string): Verdict[] {
  return problems.length > 0 ? [...problems] : [ok(message)];
}

/** Runs one check, so that its trouble becomes a finding and stops no other. */
export async function examine(
  check: CheckName,
  look: () => Promise<Verdict | Verdict[]> | Verdict | Verdict[],
): Promise<Finding[]> {
  try {
    return [await look()].flat().map((verdict) => ({ check, ...verdict }));
  } catch (error) {
    if (error instanceof OutageError) {
      const fix = error.fix.includes('writepath doctor')
        ? `check the ${error.party}'s address and credentials`
        : error.fix;
      return [{ check, status: 'outage', message: error.message, fix }];
    }
    if (error instanceof InputError)
      return error.mistakes.map((mistake) => ({ check, ...problem(describeMistake(mistake), mistake.fix) }));
    throw error;
  }
}
