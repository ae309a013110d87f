// Noto Sans JP Bold, from the site itself. It comes in 120 parts, and only those that a text needs are loaded.

import ranges from "@fontsource/noto-sans-jp/unicode.json";

const FIRST_IDEOGRAPH = 0x2e80;
const FILES = Object.entries(
  import.meta.glob<string>("../../node_modules/@fontsource/noto-sans-jp/files/*-[0-9]*-700-normal.woff2", {
    eager: true,
    import: "default",
    query: "?url&no-inline",
  }),
);

/** Whether a CSS `unicode-range` has a code point. */
function covers(range: string, code: number): boolean {
  return range.split(",").some((span) => {
    const [first, last = first] = span.slice("U+".length).split("-").map((hex) => Number.parseInt(hex, 16));
    return first <= code && code <= last;
  });
}

async function load(url: string): Promise<Uint8Array> {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error("The Japanese font could not be loaded. Check the connection, and try again.");
  return new Uint8Array(await response.arrayBuffer());
}

export function japaneseFonts(text: string): Promise<Uint8Array[]> {
  const codes = Array.from(text, (character) => character.codePointAt(0) ?? 0).filter((code) => code >= FIRST_IDEOGRAPH);
  const parts = Object.entries(ranges).filter(([, range]) => codes.some((code) => covers(range, code)));
  const files = FILES.filter(([path]) => parts.some(([part]) => path.includes(`-jp-${part.slice(1, -1)}-`)));
  return Promise.all(files.map(([, url]) => load(url)));
}
