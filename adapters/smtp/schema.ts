import { choice, duration, type Infer, object, secretSchema, settingSchema, text } from '../../runner/model/schema.ts';

const login = { user: settingSchema, password: secretSchema } as const;

const tls = choice(
  'Whether the connection must be encrypted, with a valid certificate. Default: `required`, except on loopback.',
  ['required', 'off'],
);

export const smtpSchema = object(
  'A mail server. Each record is one mail, sent once.',
  {
    type: { const: 'smtp', description: 'The adapter.' },
    url: { ...settingSchema, description: '`smtp://host:587` for STARTTLS, or `smtps://host:465`.' },
    tls,
    auth: object('The logins, where the servers ask for them.', {
      read: object('For the readback.', login, ['user', 'password']),
      write: object('For the mail server.', login, ['user', 'password']),
    }),
    readback: object(
      'Where a sent mail can be found by its Message-ID.',
      {
        url: {
          ...settingSchema,
          description: '`imap://host:143` for STARTTLS, `imaps://host:993`, or the `http(s)://` address of Mailpit.',
        },
        mailbox: text('The IMAP mailbox that gets a copy. Default: `INBOX`.'),
        tls,
      },
      ['url'],
    ),
    attachments: text('The folder from which files may be attached. Without it, none may.'),
    timeout: duration('How long to wait for a server. Default: `30s`.'),
  },
  ['type', 'url', 'readback'],
);

export type SmtpConfig = Infer<typeof smtpSchema>;
