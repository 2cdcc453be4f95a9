// The smallest xlsx file. Its text cells keep "1e96", "SEPT2" and "=1+1" as they are.

function workbook(columns, rows) {
  const schemas = "http://schemas.openxmlformats.org";
  const [main, office] = [
    `${schemas}/spreadsheetml/2006/main`,
    `${schemas}/officeDocument/2006/relationships`,
  ];
  const link = (type, target) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships">` +
    `<Relationship Id="rId1" Type="${office}/${type}" Target="${target}"/></Relationships>`;
  const part = (name, type) =>
    `<Override PartName="/xl/${name}.xml" ` +
    `ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const header = columns.map(([name]) => sheetCell(name, "text"));
  const body = rows.map((cells) => cells.map((cell, i) => sheetCell(cell, columns[i][1])));
  const sheet = [header, ...body]
    .map((cells, i) => `<row r="${i + 1}">${cells.join("")}</row>`)
    .join("");
  return zip({
    "[Content_Types].xml":
      `<Types xmlns="${schemas}/package/2006/content-types">` +
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
      `${part("workbook", "sheet.main")}${part("worksheets/sheet1", "worksheet")}</Types>`,
    "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
    "xl/workbook.xml":
      `<workbook xmlns="${main}" xmlns:r="${office}">` +
      '<sheets><sheet name="Locations" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
    "xl/worksheets/sheet1.xml": `<worksheet xmlns="${main}"><sheetData>${sheet}</sheetData></worksheet>`,
  });
}

function sheetCell(cell, kind) {
  if (cell === "") return "<c/>";
  if (kind === "boolean") return `<c t="b"><v>${Number(cell === "true")}</v></c>`;
  if (!kind.startsWith("text")) return `<c><v>${cell}</v></c>`;
  const escaped = legible(cell).replace(/[&<>\r]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<c t="inlineStr"><is><t xml:space="preserve">${escaped}</t></is></c>`;
}

/** A ZIP archive, not compressed, of texts by name. */
function zip(files) {
  const fields = (...pairs) =>
    Uint8Array.from(
      pairs.flatMap(([size, value]) =>
        Array.from({ length: size }, (_, i) => (i < 4 ? value >>> (8 * i) : 0)),
      ),
    );
  const [entries, directory] = [[], []];
  const size = (chunks) => total(chunks.map((chunk) => chunk.length));
  for (const pair of Object.entries(files)) {
    const [name, data] = pair.map((part) => new TextEncoder().encode(part));
    // Version, flags, method and time, 1 January 1980, checksum, both sizes, and no extra field.
    const common = fields(
      [2, 20],
      [6, 0],
      [2, 33],
      [4, crc32(data)],
      [4, data.length],
      [4, data.length],
      [2, name.length],
      [2, 0],
    );
    directory.push(
      fields([4, 0x02014b50], [2, 20]),
      common,
      fields([10, 0], [4, size(entries)]),
      name,
    );
    entries.push(fields([4, 0x04034b50]), common, name, data);
  }
  const count = Object.keys(files).length;
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, size(directory)],
    [4, size(entries)],
    [2, 0],
  );
  return new Blob([...entries, ...directory, end]);
}

function crc32(bytes) {
  const table = Int32Array.from({ length: 256 }, (_, value) => {
    for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
    return value;
  });
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = table[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return ~crc;
}
