export { default } from "./kernel.wasm";
