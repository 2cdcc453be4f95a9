// The records that shelf.py packed.

async function unpack(block) {
  const text = atob(block);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(
    new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

async function allRecords(shelf) {
  return (await Promise.all(shelf.blocks.map(unpack))).flat();
}

/** One record, or null if the report had no room for it. */
async function record(shelf, index) {
  if (index >= shelf.count) return null;
  return (await unpack(shelf.blocks[Math.floor(index / shelf.block)]))[index % shelf.block];
}
