const THEME = "custody-theme";

export function applyTheme(): void {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "system";
}

export function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem(THEME) ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, next);
  applyTheme();
}
