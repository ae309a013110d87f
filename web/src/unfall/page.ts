import type { AssembleOptions } from "kuzure/unfall";

import { blame, find, onFile, Settings, tell, type Upload } from "../shared/page.ts";
import { Cancelled, Remote } from "../shared/remote.ts";
import { decodeClip, Player } from "../shared/viewer.ts";
import type { Api } from "./worker.ts";

const settings = new Settings();
const remote = new Remote<Api>(() => new Worker(new URL("worker.ts", import.meta.url), { type: "module" }));
const download = find<HTMLButtonElement>("#download");
const invitation = find(".drop span").textContent;
let player: Player | undefined;
let file: Upload | undefined;
let font: Upload | undefined;
let latest = 0;

/** The shape of the view is the same on every screen, so that a link gives the same take. */
function options(): AssembleOptions {
  const level = (at: number) => Number.parseInt(settings.get("color").slice(at, at + 2), 16);
  return {
    ending: settings.get("ending") as AssembleOptions["ending"],
    pieces: settings.number("pieces"),
    landAt: settings.number("land"),
    seed: settings.number("seed"),
    color: [level(1), level(3), level(5)],
    size: [600, 450],
  };
}

async function solve(): Promise<void> {
  if (!settings.form.reportValidity()) return;
  const turn = ++latest;
  if (remote.isBusy) remote.stop(new Cancelled());
  settings.save();
  find(".drop span").textContent = (file ?? font)?.name ?? invitation;
  download.disabled = true;
  tell("");
  try {
    const take = await remote.call("solve", file ?? { text: settings.get("text"), font: font?.bytes }, options());
    const clip = await decodeClip(take.clip);
    if (turn !== latest) return;
    player?.dispose();
    player = new Player(find("#stage"), clip);
    find("form p").textContent = `${take.pieces} pieces land at ${take.seconds.toFixed(2)} s, under gravity alone. `
      + `It is one possible past, played back. ${take.notes.join("; ")}`;
    download.disabled = false;
  } catch (error) {
    if (turn === latest) blame(error);
  }
}

async function save(): Promise<void> {
  const href = URL.createObjectURL(new Blob([(await remote.call("gltf")) as BlobPart], { type: "model/gltf-binary" }));
  Object.assign(document.createElement("a"), { href, download: "unfall.glb" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

onFile((upload) => {
  [file, font] = /\.(ttf|otf|ttc)$/i.test(upload.name) ? [undefined, upload] : [upload, font];
  void solve();
});
find("textarea").addEventListener("input", () => (file = undefined));
find("fieldset").addEventListener("change", solve);
settings.form.addEventListener("submit", solve);
download.addEventListener("click", () => save().catch(blame));
void solve();
