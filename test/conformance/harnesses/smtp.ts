import PostalMime from 'postal-mime';
import { startMailServer } from '../../adapters/smtp/mail-server.ts';
import type { Harness } from '../harness.ts';

/** A row is a mail: its code names the recipient, its amount is the subject, and its note the text. */
export const harness: Harness = {
  async startAppending() {
    const server = await startMailServer();
    return {
      spec: {
        target: { type: 'smtp', url: { env: 'SMTP_URL' }, readback: { url: { env: 'READBACK_URL' } } },
        records: {
          mode: 'append',
          key: ['code'],
          fields: {
            code: 'row.code',
            from: '"robot@example.com"',
            to: 'row.code + "@example.com"',
            subject: 'row.amount',
            text: { value: 'row.note', type: 'text' },
          },
        },
      },
      env: { SMTP_URL: server.smtpUrl, READBACK_URL: server.url },
      rows: () =>
        Promise.all(
          server.mails.map(async ({ to, source }) => {
            const { subject = '', text = '' } = await PostalMime.parse(source);
            return {
              code: to.join().replace('@example.com', ''),
              note: text.replaceAll('\r\n', '\n').trim(),
              amount: subject,
            };
          }),
        ),
      trace: async () => server.dataCommands,
      loseNextAnswer: async () => {
        server.fault = 'lose-answer';
      },
      dropNextWrite: async () => {
        server.fault = 'drop';
      },
      stop: server.stop,
    };
  },
};
