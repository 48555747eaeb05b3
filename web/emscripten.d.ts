// What Emscripten gives the page, and `library.js`.

interface PlayerOptions {
  instantiateWasm(imports: WebAssembly.Imports, take: (instance: WebAssembly.Instance) => void): object;
  hostCall(name: Uint8Array, subject: Uint8Array, bytes: Uint8Array): number;
  takeAnswer(): Uint8Array;
}

declare function instantiate(options: PlayerOptions): Promise<Record<string, (...numbers: (number | boolean)[]) => number>>;
declare function addToLibrary(functions: object): void;
declare const Module: PlayerOptions;
declare const HEAPU8: Uint8Array;
declare const HEAPU32: Uint32Array;
