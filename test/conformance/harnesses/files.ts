/** How the folder and git harnesses keep a row: `<code>.txt`, with the amount on its first line. */

export const records = {
  key: ['path'],
  fields: { path: 'row.code + ".txt"', content: { value: 'row.amount + "\\n" + row.note', type: 'text' } },
};

export function fileOf({ code, note, amount }) {
  return { [`${code}.txt`]: `${amount}\n${note}` };
}

export function rowsIn(files) {
  return Object.entries(files)
    .filter(([path]) => !path.startsWith('.writepath-quarantine/'))
    .map(([path, content]) => {
      const [amount, ...lines] = content.split('\n');
      return { code: path.replace(/\.txt$/, ''), note: lines.join('\n'), amount };
    });
}
