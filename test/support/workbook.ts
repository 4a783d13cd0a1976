import { strToU8, zipSync } from 'fflate';

const inline = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;

export function sheet(rows, after = '') {
  const xml = rows.map(
    (cells) => `<row>${cells.map((cell) => (cell.startsWith('<') ? cell : inline(cell))).join('')}</row>`,
  );
  return `<worksheet><sheetData>${xml.join('')}</sheetData>${after}</worksheet>`;
}

export function workbook(sheets, properties = '') {
  const names = Object.keys(sheets);
  const related = (id, kind) => `<Relationship Id="${id}" Type="http://example.com/${kind}" Target="${id}.xml"/>`;
  const listed = names.map(
    (name) => `<sheet name="${name}" r:id="${name}"${name === 'Old' ? ' state="hidden"' : ''}/>`,
  );
  const parts = {
    '_rels/workbook.xml.rels': `<r>${related('s', 'sharedStrings')}${related('f', 'styles')}${names.map((name) => related(name, 'worksheet')).join('')}</r>`,
    'workbook.xml': `<workbook>${properties}${listed.join('')}</workbook>`,
    's.xml':
      '<sst><si><r><t>A &amp;</t></r><r><t xml:space="preserve"> B_x000D_\n&#x1F600;</t></r><rPh><t>aid</t></rPh></si></sst>',
    'f.xml': `<s><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="#,##0.00 &quot;days&quot;"/>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs>${[0, 14, 22, 164, 165, 20].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></s>`,
    ...Object.fromEntries(names.map((name) => [`${name}.xml`, sheets[name]])),
  };
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [`xl/${path}`, strToU8(xml)]))),
  );
}
