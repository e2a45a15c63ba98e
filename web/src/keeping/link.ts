// A question as the fragment of a link: "#1." and then its JSON, deflated, in base64url.
import { type Question, tidy } from "../question";

const VERSION = 1;
const LONGEST_LINK = 60_000; // characters
const LARGEST_QUESTION = 1_000_000; // bytes

const DAMAGED = "This link is cut short or damaged. Ask for it again, and copy all of it.";
const TOO_LARGE = "This link is too large to open. Ask for the .toml file instead.";
const TOO_NEW = "This link comes from a newer survsim. Close every tab of this page, then open the link again.";
const TOO_LONG = "This is too large for a link. Save it as a .toml file, and send that.";

export class LinkError extends Error {}

export async function toFragment(question: Question): Promise<string> {
  const json = new Blob([JSON.stringify(tidy(question))]);
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `#${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (json.size > LARGEST_QUESTION || fragment.length > LONGEST_LINK) throw new LinkError(TOO_LONG);
  // Forums take a last "-" or "_" for punctuation, so a letter closes the link.
  return `${fragment}z`;
}

export async function fromFragment(fragment: string): Promise<Question> {
  if (fragment.length > LONGEST_LINK + 1) throw new LinkError(TOO_LARGE);
  if (Number(/^#(\d+)\./.exec(fragment)?.[1]) > VERSION) throw new LinkError(TOO_NEW);
  const body = /^#1\.([\w-]+)z[.,;:!?)]*$/.exec(fragment)?.[1];
  if (!body) throw new LinkError(DAMAGED);
  try {
    const packed = Uint8Array.from(atob(body.replaceAll("-", "+").replaceAll("_", "/")), (one) => one.charCodeAt(0));
    return tidy(JSON.parse(await inflated(packed)));
  } catch (error) {
    throw error instanceof LinkError ? error : new LinkError(DAMAGED);
  }
}

/** The format's own checksum finds a cut or a changed letter. */
async function inflated(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  const reader = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const parts: BlobPart[] = [];
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    size += part.value.length;
    if (size > LARGEST_QUESTION) throw new LinkError(TOO_LARGE);
    parts.push(part.value);
  }
  return new Blob(parts).text();
}
