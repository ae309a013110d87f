export * from "../../../crates/kuzure-render/viewer/clip.js";
export * from "../../../crates/kuzure-render/viewer/player.js";
export * from "../../../crates/kuzure-render/viewer/viewer.js";
