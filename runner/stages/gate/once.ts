import { refuse } from '../../model/refusal.ts';
import { given } from './facts.ts';

/** Spent stays spent, and ended stays ended, whoever signed the entry and whatever became of its file. */
export const checkUnspent = given(['history'], ({ history }) => {
  if (history === null)
    return refuse('ledger-rewritten', 'the ledger no longer holds the commit that the plan was made on');
  if (history.includes('claim')) return refuse('ended', 'the plan has been claimed before');
  return history.includes('end')
    ? refuse('ended', 'the plan has ended before, and an ended plan never revives')
    : undefined;
});

export const checkProtection = given(['ledgerIsProtected', 'settings'], ({ ledgerIsProtected, settings }) =>
  ledgerIsProtected || settings.unprotected
    ? undefined
    : refuse('ledger-unprotected', 'the remote lets a ledger branch be rewound, so a plan could be applied twice'),
);
