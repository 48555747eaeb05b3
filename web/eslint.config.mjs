import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["player"] },
  js.configs.recommended,
  // The page's files are joined into one script, and each names what it takes from the others.
  { files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // Tests hand functions to the browser.
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser, carom: "readonly" } } },
];
