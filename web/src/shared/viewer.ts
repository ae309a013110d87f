export * from "../../../crates/kuzure-render/viewer/viewer.js";
