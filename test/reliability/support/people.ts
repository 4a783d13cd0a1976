import type { Dice } from './dice.ts';
import { VETOED_SEATS } from './oracle.ts';
import { contact, type Scene } from './scene.ts';

export const CUSTOMERS = ['ada', 'ben', 'cy', 'di', 'eve', 'flo'].map((name) => contact(name));

/** What people do between runs. No value is ever used twice. */
export class People {
  #rows = structuredClone(CUSTOMERS);
  #count = 1;

  constructor(
    readonly scene: Scene,
    readonly dice: Dice,
  ) {}

  changeEvidence() {
    const [rows, next] = [this.#rows, ++this.#count];
    const row = this.dice.pick('row', rows);
    const change = this.dice.pick('change', ['name', 'name', 'seats', 'seats', 'both', 'add', 'trial', 'drop', 'veto']);
    for (const other of rows) if (other.seats >= VETOED_SEATS && this.dice.chance('mend', 0.5)) other.seats = next;
    if (change === 'name' || change === 'both') row.name = `name ${next}`;
    if (change === 'seats' || change === 'both') row.seats = next;
    if (change === 'veto') row.seats = VETOED_SEATS + next;
    if (change === 'add') rows.push(contact(`new${next}`));
    if (change === 'trial') rows.push(contact(`new${next}`, 'trial.example'));
    if ((change === 'drop' && rows.length > 4) || rows.length > 16) rows.splice(rows.indexOf(row), 1);
    this.scene.want(rows);
  }

  /** Mostly in a record that differs from the evidence, since a plan may be waiting to change that one. */
  editTarget() {
    const { crm } = this.scene;
    const isWanted = ({ email, name, seats }) =>
      this.#rows.some((row) => row.email === email && row.name === name && row.seats === seats);
    const all = crm.contacts();
    const { id } = this.dice.pick('contact', [...all.filter((one) => !isWanted(one)), this.dice.pick('any', all)]);
    if (this.dice.chance('remove', 0.15) && all.length > 4) crm.remove(id);
    else crm.edit(id, { name: `by hand ${++this.#count}` });
  }

  /** Answers each open pull request, and confirms the deletes that an earlier merge left unconfirmed. */
  review(answers = ['merge', 'merge', 'merge', 'merge', 'forget deletes', 'reject', 'outsider']) {
    const { forge, rejections, world } = this.scene;
    for (const pull of forge.items.filter(({ head }) => head)) {
      const answer = pull.state === 'open' ? this.dice.pick('answer', answers) : undefined;
      if (answer === 'reject') {
        forge.update(pull.number, { state: 'closed' });
        rejections.set(pull.number, world.clock.now().getTime());
      } else if (answer) {
        const method = this.dice.pick('method', ['merge', 'squash', 'rebase']);
        forge.merge(pull.number, answer === 'outsider' ? 'outsider' : 'alice', method);
      }
      const command = /\/confirm-deletes \d+/.exec(pull.body)?.[0];
      if (
        command &&
        pull.mergedAt &&
        answer !== 'forget deletes' &&
        !pull.comments.some(({ body }) => body === command)
      )
        forge.comment(pull.number, 'bob', command);
    }
  }

  /** Lets undisturbed runs close whatever is open, with every plan approved. Gives what is still to be written. */
  async finish() {
    const { scene } = this;
    scene.reclone();
    for (let round = 0; round < 4; round++) {
      scene.world.clock.advance('1h');
      await scene.run('apply');
      const { json } = await scene.run('propose');
      if (json.specs[0].plans.length === 0) break;
      this.review(['merge']);
    }
    return (await scene.world.plan()).operations;
  }
}
