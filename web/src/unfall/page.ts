import licence from "@fontsource/noto-sans-jp/LICENSE?url&no-inline";
import type { AssembleOptions } from "kuzure/unfall";

import { find, onFile, saveFile, Settings, showError, showMessage, type Upload } from "../shared/page.ts";
import { Cancelled, WorkerClient } from "../shared/worker-client.ts";
import { decodeClip, Player } from "../shared/viewer.ts";
import { japaneseFonts } from "./japanese.ts";
import type { Api, Take } from "./worker.ts";

/** The link names the take that is shown, whatever has been typed since. */
const settings = new Settings({ isLive: false });
const client = new WorkerClient<Api>(() => new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));
const download = find<HTMLButtonElement>("#download");
const dropPrompt = find(".drop span").textContent;
const uploadName = find<HTMLInputElement>("[name=upload]");
const backdrop = find<HTMLInputElement>("[name=backdrop]");
let player: Player | undefined;
let file: Upload | undefined;
let font: Upload | undefined;
let shown: Take | undefined;
let latestRequest = 0;

function color(name: string): [number, number, number] {
  const level = (at: number) => Number.parseInt(settings.get(name).slice(at, at + 2), 16);
  return [level(1), level(3), level(5)];
}

/** The aspect ratio is the same on every screen, so that a link gives the same animation. */
function options(): AssembleOptions {
  return {
    ending: settings.get("ending") as AssembleOptions["ending"],
    pieces: settings.number("pieces"),
    landAt: settings.number("land"),
    seed: settings.number("seed"),
    shards: settings.get("cut") === "shards",
    color: color("color"),
    background: backdrop.value === backdrop.defaultValue ? undefined : color("backdrop"),
    size: [600, 450],
  };
}

function showUpload(): void {
  uploadName.value = (file ?? font)?.name ?? "";
  find(".drop span").textContent = uploadName.value || dropPrompt;
  find("#remove").hidden = !uploadName.value;
}

async function solve(): Promise<void> {
  if (!settings.form.reportValidity()) return;
  const request = ++latestRequest;
  if (client.isBusy) client.stop(new Cancelled());
  showUpload();
  const query = settings.query();
  download.disabled = true;
  showMessage("");
  try {
    const [text, chosen] = [file ? "" : settings.get("text"), options()];
    const target = file ?? { text, font: font?.bytes };
    const take = { id: request, target, options: { ...chosen, fallbackFonts: await japaneseFonts(text) } };
    if (request !== latestRequest) return;
    const result = await client.call("solve", take);
    const clip = await decodeClip(result.clip);
    if (request !== latestRequest) return;
    shown = take;
    settings.save(query);
    player?.dispose();
    player = new Player(find("#stage"), clip);
    if (!player.playing) player.seek(Math.round(60 * result.seconds));
    find("form p").textContent = `${result.pieces} pieces land at ${result.seconds.toFixed(2)} s, under gravity alone. `
      + `It is one possible past, played back. ${result.notes.join("; ")}`;
    download.disabled = false;
  } catch (error) {
    if (request === latestRequest) showError(error);
  }
}

async function save(): Promise<void> {
  if (shown) saveFile("unfall.glb", await client.call("gltf", shown));
}

onFile((upload) => {
  [file, font] = /\.(ttf|otf|ttc|woff2?)$/i.test(upload.name) ? [undefined, upload] : [upload, font];
  // Few meshes stand as loose shards.
  if (/\.(glb|gltf|obj|stl)$/i.test(upload.name)) {
    for (const value of ["shards", "instant"]) find<HTMLInputElement>(`[value=${value}]`).checked = true;
  }
  void solve();
});
find("textarea").addEventListener("input", () => {
  file = undefined;
  showUpload();
});
find("#remove").addEventListener("click", () => {
  [file, font] = [undefined, file && font];
  find("textarea").focus();
  void solve();
});
for (const field of [...document.querySelectorAll("fieldset"), backdrop]) field.addEventListener("change", solve);
settings.form.addEventListener("submit", solve);
download.addEventListener("click", () => save().catch(showError));
find<HTMLAnchorElement>("#licence").href = licence;
if (uploadName.value) showMessage(`This link was made with the file ${uploadName.value}, which a link cannot hold. Drop it here to see that take.`);
else void solve();
