import { choice, count, flag, type Infer, listOf, object, secretSchema, settingSchema, text } from './schema.ts';

export const SETTINGS_FILE = 'writepath.yaml';
export const PLAN_KEY = 'WRITEPATH_PLAN_KEY';
export const APPLY_KEY = 'WRITEPATH_APPLY_KEY';
export const READER_KEY = 'WRITEPATH_READER_KEY';

const publicKey = { type: 'string', title: 'public key', pattern: '^[A-Za-z0-9+/]{43}=$' } as const;

const approver = object(
  'A person whose merge approves a plan.',
  {
    login: text('The name to show and to ask for a review.'),
    id: count("The account's numeric id on GitHub or Gitea. Unlike a login, it cannot pass to someone else.", 1),
    sshKey: text('The public SSH key that signs merges, for `forge.type: git`.'),
  },
  ['login'],
);

const notify = object('Where people are told, besides the forge.', {
  slack: object('A Slack incoming webhook.', { url: secretSchema }, ['url']),
  telegram: object(
    'A Telegram bot.',
    { token: secretSchema, chat: settingSchema, apiUrl: text('The address of a Bot API server of your own.') },
    ['token', 'chat'],
  ),
  webhook: object('Any address that takes a JSON POST.', { url: secretSchema }, ['url']),
});

export const settingsSchema = object(
  'Whom the runner trusts, and where the repository lives.',
  {
    version: { const: 1, description: 'The format version.' },
    forge: object(
      'The host of the remote `origin`.',
      {
        type: choice('`git` needs no account: an SSH-signed merge approves.', ['github', 'gitea', 'git']),
        apiUrl: text("The API's address. Default: derived from the remote."),
      },
      ['type'],
    ),
    keys: object(
      'Public keys, as `writepath keygen` prints them.',
      {
        plan: { ...listOf(`Keys that sign plans. The secret half goes in ${PLAN_KEY}.`, publicKey), minItems: 1 },
        apply: {
          ...listOf(`Keys that sign claims and results. The secret half goes in ${APPLY_KEY}.`, publicKey),
          minItems: 1,
        },
        readers: listOf(`Keys that may reveal sensitive fields. The secret half goes in ${READER_KEY}.`, publicKey),
        retired: listOf(
          'Former keys. They vouch only for ledger entries that were made before they retired.',
          object(
            'A former key.',
            {
              key: { ...publicKey, description: 'The public key.' },
              role: choice('What it signed.', ['plan', 'apply']),
              at: text('When it retired, as an ISO 8601 instant.'),
            },
            ['key', 'role', 'at'],
          ),
        ),
      },
      ['plan', 'apply'],
    ),
    approvers: listOf('The people who may approve.', approver),
    notify,
    public: flag('Allow proposals in a public repository, where anyone can read the values.'),
    unprotected: flag('Apply although the host cannot stop a ledger branch from being rewound.'),
  },
  ['version', 'forge', 'keys', 'approvers'],
);

export type Settings = Infer<typeof settingsSchema>;
export type Approver = Infer<typeof approver>;
export type Channel = keyof NonNullable<Settings['notify']>;

/** The two signing keys. */
export type Role = 'plan' | 'apply';

/** The environment variable that holds each role's secret key. */
export const KEY_OF: Record<Role, string> = { plan: PLAN_KEY, apply: APPLY_KEY };
