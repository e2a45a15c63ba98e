// A chart as a file. It carries its fonts, since its words were measured in them.
import sans from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2?url";
import serif from "@fontsource-variable/source-serif-4/files/source-serif-4-latin-wght-normal.woff2?url";
import type { Theme } from "../theme";
import type { Chart } from "./chart";
import { element, figure } from "./figure";

const WIDTH = 800;
const MARGIN = 24;
const PNG_SCALE = 2.5;

export async function asSvg(chart: Chart, theme: Theme): Promise<string> {
  const faces = await Promise.all([face("Inter Variable", sans), face("Source Serif 4 Variable", serif)]);
  const svg = figure(chart, { width: WIDTH, theme }, MARGIN);
  svg.append(element("style", {}, faces.join("")));
  return new XMLSerializer().serializeToString(svg).replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " "); // XML cannot hold most of these
}

export async function asPng(chart: Chart, theme: Theme): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([await asSvg(chart, theme)], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

async function face(family: string, address: string): Promise<string> {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return "";
  const bytes = Array.from(new Uint8Array(await response.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return `@font-face{font-family:"${family}";font-weight:200 900;src:url(data:font/woff2;base64,${btoa(bytes.join(""))})}`;
}
