export { largeScopeRows as rows } from "./meaning.mjs";
